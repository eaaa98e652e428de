#include "base/log.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"

enum { BAR_WIDTH = 30 };
static const double QUIET_SECONDS = 1, REDRAW_SECONDS = 0.1;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void pk_log_init(struct pk_log *log, FILE *stream)
{
    *log = (struct pk_log){.stream = stream,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .is_terminal = isatty(fileno(stream)),
                           .ended = PTHREAD_COND_INITIALIZER,
                           .quiet_until = now() + QUIET_SECONDS};
}

static void erase_bar(struct pk_log *log)
{
    if (log->bar_shown)
        fputs("\r\033[K", log->stream);
    log->bar_shown = false;
}

PK_PRINTF(3, 0)
static void print_line(struct pk_log *log, const char *label, const char *format, va_list args)
{
    if (!log)
        return;
    struct pk_buffer message = {0}, line = {0};
    pk_put_formatv(&message, format, args);
    pk_put_format(&line, "profkit: %s", label);
    pk_put_printable(&line, pk_buffer_text(&message));
    pk_put_char(&line, '\n');
    pthread_mutex_lock(&log->lock);
    erase_bar(log);
    fwrite(line.data, 1, line.size, log->stream);
    pthread_mutex_unlock(&log->lock);
    pk_buffer_fini(&message);
    pk_buffer_fini(&line);
}

void pk_log_info(struct pk_log *log, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_line(log, "", format, args);
    va_end(args);
}

void pk_log_warning(struct pk_log *log, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_line(log, "warning: ", format, args);
    va_end(args);
}

void pk_log_verbose(struct pk_log *log, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_line(log && log->verbose ? log : NULL, "", format, args);
    va_end(args);
}

/* Without a known end, a block moves to and fro. */
static void draw_bar(struct pk_log *log)
{
    enum { BLOCK = 4, SWEEP = BAR_WIDTH - BLOCK };
    char bar[BAR_WIDTH + 1] = {0};
    memset(bar, ' ', BAR_WIDTH);
    uint64_t done = log->done;
    if (done < log->expected) {
        double percent = pk_percent(done, log->expected);
        memset(bar, '#', (size_t)(percent * BAR_WIDTH / 100));
        fprintf(log->stream, "\r%s [%s] %3.0f%%\033[K", log->activity, bar, percent);
    } else {
        memset(bar + labs((long)(now() / REDRAW_SECONDS) % (2L * SWEEP) - SWEEP), '#', BLOCK);
        fprintf(log->stream, "\r%s [%s]\033[K", log->activity, bar);
    }
    log->bar_shown = true;
}

static void *keep_drawing(void *argument)
{
    struct pk_log *log = argument;
    pthread_mutex_lock(&log->lock);
    while (log->activity) {
        if (now() >= log->quiet_until)
            draw_bar(log);
        double next = now() + REDRAW_SECONDS;
        struct timespec deadline = {(time_t)next, (long)((next - (double)(time_t)next) * 1e9)};
        pthread_cond_timedwait(&log->ended, &log->lock, &deadline);
    }
    erase_bar(log);
    pthread_mutex_unlock(&log->lock);
    return NULL;
}

void pk_progress_begin(struct pk_log *log, const char *activity, uint64_t expected)
{
    if (!log || !log->is_terminal)
        return;
    pk_progress_end(log);
    log->activity = activity;
    log->done = 0;
    log->expected = expected;
    if (pthread_create(&log->painter, NULL, keep_drawing, log) != 0)
        log->activity = NULL;
}

void pk_progress_add(struct pk_log *log, uint64_t amount)
{
    if (log && log->is_terminal)
        log->done += amount;
}

void pk_progress_end(struct pk_log *log)
{
    if (!log || !log->activity)
        return;
    pthread_mutex_lock(&log->lock);
    log->activity = NULL;
    pthread_cond_signal(&log->ended);
    pthread_mutex_unlock(&log->lock);
    pthread_join(log->painter, NULL);
}
