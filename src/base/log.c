#include "base/log.h"

#include "base/buffer.h"
#include "base/escape.h"

void pk_log_init(struct pk_log *log, FILE *stream)
{
    pk_progress_init(&log->progress, stream);
    log->verbose = false;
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
    pk_progress_print(&log->progress, pk_buffer_text(&line));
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
