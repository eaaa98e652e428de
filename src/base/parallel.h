/* The one way to use threads: a loop whose items go, in rising order, to the next free worker. */
#ifndef PK_BASE_PARALLEL_H
#define PK_BASE_PARALLEL_H

#include <pthread.h>

#include "base/error.h"

enum { PK_MAX_THREADS = 256 };

/* WORKER is below the number of threads, and no two running calls share one. */
typedef struct pk_error *pk_task_fn(void *context, size_t item, unsigned worker);
typedef void pk_work_fn(void *context, size_t item, unsigned worker);

/* Starts no item after a failure, and returns the error of the lowest item that failed. */
PK_MUST_USE struct pk_error *pk_parallel_for(unsigned threads, size_t count, pk_task_fn *task,
                                             void *context);
/* For work that cannot fail. */
void pk_parallel_each(unsigned threads, size_t count, pk_work_fn *step, void *context);

/* The same for items too cheap to hand out one by one: STEP gets up to BATCH of them in a call. */
typedef void pk_range_fn(void *context, size_t first, size_t end, unsigned worker);
void pk_parallel_ranges(unsigned threads, size_t count, size_t batch, pk_range_fn *step,
                        void *context);

/* Lets the items of a loop do one part of their work in their order, one at a time. */
struct pk_turns {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t current;
};

#define PK_FIRST_TURN                                                                              \
    {                                                                                              \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0                                     \
    }

/* Every item of the loop must call both, once. */
void pk_await_turn(struct pk_turns *turns, size_t item);
void pk_end_turn(struct pk_turns *turns);

/* The cores that this process may run on, up to PK_MAX_THREADS. */
unsigned pk_available_cores(void);

#endif
