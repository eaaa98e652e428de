/* The one way to use threads: a loop whose items go, in rising order, to the next free worker. */
#ifndef PK_BASE_PARALLEL_H
#define PK_BASE_PARALLEL_H

#include <pthread.h>

#include "base/error.h"

enum { PK_MAX_THREADS = 256, PK_MAX_SLOTS = 4 * PK_MAX_THREADS };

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

/*
 * A loop in two stages. Any worker produces an item into a slot, of which the caller keeps an
 * array. The items are then consumed in their order, one at a time, while later ones are being
 * produced.
 */
struct pk_pipeline {
    void (*produce)(void *context, size_t item, unsigned slot, unsigned worker);
    void (*consume)(void *context, size_t item, unsigned slot);
    unsigned slots; /* bounds the items that are under way; with spare ones, few workers wait */
    /*
     * Optional, for items that come from a stream. Takes the next into SLOT before it is produced,
     * one call at a time. Returning false, for no item, ends the loop.
     */
    bool (*take)(void *context, unsigned slot);
};

/* A count of items that leaves it to TAKE to end the loop. */
#define PK_UNCOUNTED (SIZE_MAX / 2)

void pk_parallel_in_order(unsigned threads, size_t count, const struct pk_pipeline *stages,
                          void *context);

/* Calls BODY on a stack that fits the deepest walk, whatever the process was given. */
void pk_call_on_large_stack(void *(*body)(void *context), void *context);

/* THREADS, or fewer if a limit on the address space leaves too little room for so many. */
unsigned pk_fit_threads(unsigned threads);
/* The cores that this process may run on, up to PK_MAX_THREADS. */
unsigned pk_available_cores(void);

#endif
