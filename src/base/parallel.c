#include "base/parallel.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

/* Walks recurse once per level of inlining, and some C libraries default to a tiny stack. */
enum { STACK_BYTES = 8 << 20 };

struct loop {
    pk_task_fn *task;
    pk_work_fn *step;
    void *context;
    size_t count;
    atomic_size_t next;
};

struct worker {
    struct loop *loop;
    pthread_t thread;
    unsigned number;
    struct pk_error *error;
    size_t item; /* the one that failed */
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct loop *loop = worker->loop;
    for (size_t item; (item = atomic_fetch_add(&loop->next, 1)) < loop->count;) {
        if (loop->step) {
            loop->step(loop->context, item, worker->number);
            continue;
        }
        struct pk_error *error = loop->task(loop->context, item, worker->number);
        if (error) {
            worker->error = error;
            worker->item = item;
            atomic_store(&loop->next, loop->count);
        }
    }
    return NULL;
}

static struct pk_error *run(struct loop *loop, unsigned threads)
{
    struct worker workers[PK_MAX_THREADS];
    workers[0] = (struct worker){.loop = loop};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    unsigned started = 1;
    for (; started < threads && started < loop->count && started < PK_MAX_THREADS; started++) {
        workers[started] = (struct worker){.loop = loop, .number = started};
        if (pthread_create(&workers[started].thread, &attributes, work, &workers[started]) != 0)
            break; /* fewer threads give the same result */
    }
    pthread_attr_destroy(&attributes);
    work(&workers[0]);

    struct worker *first = &workers[0];
    for (unsigned i = 1; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        struct worker *later = &workers[i];
        if (later->error && (!first->error || later->item < first->item)) {
            later = first;
            first = &workers[i];
        }
        pk_error_free(later->error);
    }
    return first->error;
}

struct pk_error *pk_parallel_for(unsigned threads, size_t count, pk_task_fn *task, void *context)
{
    return run(&(struct loop){.task = task, .context = context, .count = count}, threads);
}

void pk_parallel_each(unsigned threads, size_t count, pk_work_fn *step, void *context)
{
    run(&(struct loop){.step = step, .context = context, .count = count}, threads);
}

struct ranges {
    size_t count, batch;
    pk_range_fn *step;
    void *context;
};

static void do_range(void *context, size_t range, unsigned worker)
{
    const struct ranges *ranges = context;
    size_t first = range * ranges->batch;
    ranges->step(ranges->context, first, PK_MIN(first + ranges->batch, ranges->count), worker);
}

void pk_parallel_ranges(unsigned threads, size_t count, size_t batch, pk_range_fn *step,
                        void *context)
{
    pk_parallel_each(threads, (count + batch - 1) / batch, do_range,
                     &(struct ranges){count, batch, step, context});
}

void pk_await_turn(struct pk_turns *turns, size_t item)
{
    pthread_mutex_lock(&turns->lock);
    while (turns->current != item)
        pthread_cond_wait(&turns->changed, &turns->lock);
    pthread_mutex_unlock(&turns->lock);
}

void pk_end_turn(struct pk_turns *turns)
{
    pthread_mutex_lock(&turns->lock);
    turns->current++;
    pthread_cond_broadcast(&turns->changed);
    pthread_mutex_unlock(&turns->lock);
}

unsigned pk_available_cores(void)
{
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)PK_MAX(1, PK_MIN(cores, (long)PK_MAX_THREADS));
}
