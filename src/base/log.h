/* Messages and progress for the person at the terminal. A NULL log discards them. */
#ifndef PK_BASE_LOG_H
#define PK_BASE_LOG_H

#include <pthread.h>
#include <stdio.h>

#include "base/compiler.h"

struct pk_log {
    FILE *stream;
    bool verbose, is_terminal;

    /* A thread of its own draws the bar, so that it moves even while the work reports nothing. */
    pthread_t painter;
    double quiet_until; /* in seconds */
    uint64_t expected;
    _Atomic uint64_t done;
    pthread_mutex_t lock; /* over the rest, and the stream */
    pthread_cond_t ended;
    const char *activity; /* NULL when there is no painter */
    bool bar_shown;
};

void pk_log_init(struct pk_log *log, FILE *stream);

/* Each prints one "profkit: " line, with control characters made harmless. */
void pk_log_info(struct pk_log *log, const char *format, ...) PK_PRINTF(2, 3);
void pk_log_warning(struct pk_log *log, const char *format, ...) PK_PRINTF(2, 3);
/* Only with --verbose. */
void pk_log_verbose(struct pk_log *log, const char *format, ...) PK_PRINTF(2, 3);

/* A bar appears on a terminal once the process is a second old. EXPECTED is 0 if unknown. */
void pk_progress_begin(struct pk_log *log, const char *activity, uint64_t expected);
/* Any thread may call this. */
void pk_progress_add(struct pk_log *log, uint64_t amount);
void pk_progress_end(struct pk_log *log);

#endif
