#include "base/progress.h"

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

void pk_progress_init(struct pk_progress *progress, FILE *stream)
{
    *progress = (struct pk_progress){.stream = stream,
                                     .lock = PTHREAD_MUTEX_INITIALIZER,
                                     .is_terminal = isatty(fileno(stream)),
                                     .ended = PTHREAD_COND_INITIALIZER,
                                     .quiet_until = now() + QUIET_SECONDS};
}

static void erase_bar(struct pk_progress *progress)
{
    if (progress->bar_shown)
        fputs("\r\033[K", progress->stream);
    progress->bar_shown = false;
}

void pk_progress_print(struct pk_progress *progress, struct pk_text line)
{
    pthread_mutex_lock(&progress->lock);
    erase_bar(progress);
    fwrite(line.start, 1, line.length, progress->stream);
    pthread_mutex_unlock(&progress->lock);
}

/* Without a known end, a block moves to and fro. */
static void draw_bar(struct pk_progress *progress)
{
    enum { BLOCK = 4, SWEEP = BAR_WIDTH - BLOCK };
    char bar[BAR_WIDTH + 1] = {0};
    memset(bar, ' ', BAR_WIDTH);
    uint64_t done = progress->done;
    if (done < progress->expected) {
        double percent = pk_percent(done, progress->expected);
        memset(bar, '#', (size_t)(percent * BAR_WIDTH / 100));
        fprintf(progress->stream, "\r%s [%s] %3.0f%%\033[K", progress->activity, bar, percent);
    } else {
        memset(bar + labs((long)(now() / REDRAW_SECONDS) % (2L * SWEEP) - SWEEP), '#', BLOCK);
        fprintf(progress->stream, "\r%s [%s]\033[K", progress->activity, bar);
    }
    progress->bar_shown = true;
}

static void *keep_drawing(void *argument)
{
    struct pk_progress *progress = argument;
    pthread_mutex_lock(&progress->lock);
    while (progress->activity) {
        if (now() >= progress->quiet_until)
            draw_bar(progress);
        double next = now() + REDRAW_SECONDS;
        struct timespec deadline = {(time_t)next, (long)((next - (double)(time_t)next) * 1e9)};
        pthread_cond_timedwait(&progress->ended, &progress->lock, &deadline);
    }
    erase_bar(progress);
    pthread_mutex_unlock(&progress->lock);
    return NULL;
}

void pk_progress_begin(struct pk_progress *progress, const char *activity, uint64_t expected)
{
    if (!progress || !progress->is_terminal)
        return;
    pk_progress_end(progress);
    progress->activity = activity;
    progress->done = 0;
    progress->expected = expected;
    if (pthread_create(&progress->painter, NULL, keep_drawing, progress) != 0)
        progress->activity = NULL;
}

void pk_progress_add(struct pk_progress *progress, uint64_t amount)
{
    if (progress && progress->is_terminal)
        progress->done += amount;
}

void pk_progress_end(struct pk_progress *progress)
{
    if (!progress || !progress->activity)
        return;
    pthread_mutex_lock(&progress->lock);
    progress->activity = NULL;
    pthread_cond_signal(&progress->ended);
    pthread_mutex_unlock(&progress->lock);
    pthread_join(progress->painter, NULL);
}
