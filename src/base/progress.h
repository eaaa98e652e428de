/* A progress bar. It appears only on a terminal, and only once the process is a second old. */
#ifndef PK_BASE_PROGRESS_H
#define PK_BASE_PROGRESS_H

#include <pthread.h>
#include <stdio.h>

#include "base/text.h"

struct pk_progress {
    FILE *stream;
    bool is_terminal;

    /* A thread of its own draws the bar, so that it moves even while the work reports nothing. */
    pthread_t painter;
    double quiet_until; /* in seconds */
    uint64_t expected;
    _Atomic uint64_t done;
    pthread_mutex_t lock; /* over the fields below, and the stream */
    pthread_cond_t ended;
    const char *activity; /* NULL when there is no painter */
    bool bar_shown;
};

void pk_progress_init(struct pk_progress *progress, FILE *stream);
/* Writes LINE to the bar's stream, in the place of the bar. Any thread may call this. */
void pk_progress_print(struct pk_progress *progress, struct pk_text line);

/* These three do nothing if PROGRESS is NULL. EXPECTED is the amount of work, or 0 if unknown. */
void pk_progress_begin(struct pk_progress *progress, const char *activity, uint64_t expected);
void pk_progress_add(struct pk_progress *progress, uint64_t amount); /* on any thread */
void pk_progress_end(struct pk_progress *progress);

#endif
