/* Messages and progress for the person at the terminal. A NULL log discards them. */
#ifndef PK_BASE_LOG_H
#define PK_BASE_LOG_H

#include <pthread.h>
#include <stdio.h>

#include "base/compiler.h"

struct pk_log {
    FILE *stream;
    bool verbose;

    pthread_mutex_t lock; /* over the rest, and the stream */
    bool is_terminal, bar_shown;
    double next_draw; /* seconds on the monotonic clock */
    const char *activity;
    uint64_t done, expected;
};

void pk_log_init(struct pk_log *log, FILE *stream);

/* Each prints one "profkit: " line, with control characters made harmless. */
void pk_say(struct pk_log *log, const char *format, ...) PK_PRINTF(2, 3);
void pk_warn(struct pk_log *log, const char *format, ...) PK_PRINTF(2, 3);
/* Only with --verbose. */
void pk_note(struct pk_log *log, const char *format, ...) PK_PRINTF(2, 3);

/* A bar appears on a terminal once the process is a second old. EXPECTED is 0 if unknown. */
void pk_progress_begin(struct pk_log *log, const char *activity, uint64_t expected);
/* Any thread may call this. */
void pk_progress_add(struct pk_log *log, uint64_t amount);
void pk_progress_end(struct pk_log *log);

#endif
