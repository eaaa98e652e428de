/* Messages for the person at the terminal. A NULL log discards them. */
#ifndef PK_BASE_LOG_H
#define PK_BASE_LOG_H

#include "base/progress.h"

struct pk_log {
    struct pk_progress progress; /* shares the stream with the messages */
    bool verbose;
};

void pk_log_init(struct pk_log *log, FILE *stream);

/* Each prints one "profkit: " line, with control characters escaped. Any thread may call them. */
void pk_log_info(struct pk_log *log, const char *format, ...) PK_PRINTF(2, 3);
void pk_log_warning(struct pk_log *log, const char *format, ...) PK_PRINTF(2, 3);
/* Only with --verbose. */
void pk_log_verbose(struct pk_log *log, const char *format, ...) PK_PRINTF(2, 3);

static inline struct pk_progress *pk_log_progress(struct pk_log *log)
{
    return log ? &log->progress : NULL;
}

#endif
