/*
 * The thread that starts a loop works on it, and threads of a pool join in as they become free. So
 * a loop inside another gets just the threads that the outer one leaves idle, and no loop waits for
 * a thread that the system has not yet run.
 */
#include "base/parallel.h"

#include <malloc.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

/* Walks recurse once per level of inlining, and some C libraries default to a tiny stack. */
enum { STACK_BYTES = 8 << 20 };

struct loop {
    pk_task_fn *task;
    pk_work_fn *step;
    void *context;
    size_t count;
    atomic_size_t next;
    const struct loop *outer; /* whose item started this one */

    /* Under the pool's lock. */
    struct loop *older;
    unsigned seats, seated, helpers; /* the workers that it may have, has had, and still has */
    struct pk_error *error;
    size_t failed_item;
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t opened;  /* wakes idle threads */
    pthread_cond_t changed; /* wakes threads that wait inside a loop */
    struct loop *newest;
    unsigned size;
    cpu_set_t cores; /* that its threads may run on */
} pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static _Thread_local struct loop *current_loop;

static void note_failure(struct loop *loop, size_t item, struct pk_error *error)
{
    atomic_store(&loop->next, loop->count);
    pthread_mutex_lock(&pool.lock);
    bool is_first = !loop->error || item < loop->failed_item;
    pk_error_free(is_first ? loop->error : error);
    if (is_first) {
        loop->error = error;
        loop->failed_item = item;
    }
    pthread_mutex_unlock(&pool.lock);
}

static void work(struct loop *loop, unsigned worker)
{
    struct loop *before = current_loop;
    current_loop = loop;
    for (size_t item; (item = atomic_fetch_add(&loop->next, 1)) < loop->count;) {
        struct pk_error *error = NULL;
        if (loop->step)
            loop->step(loop->context, item, worker);
        else
            error = loop->task(loop->context, item, worker);
        if (error)
            note_failure(loop, item, error);
    }
    current_loop = before;
}

static bool is_inside(const struct loop *loop, const struct loop *outer)
{
    while (loop && loop->outer != outer)
        loop = loop->outer;
    return loop;
}

/*
 * With the lock held: works on a loop inside OUTER, or else sleeps until SIGNAL. A loop elsewhere
 * could be waiting for what this thread has set aside.
 */
static void help_or_wait(const struct loop *outer, pthread_cond_t *signal)
{
    struct loop *loop = pool.newest;
    while (loop &&
           (loop->seated == loop->seats || loop->next >= loop->count || !is_inside(loop, outer)))
        loop = loop->older;
    if (!loop) {
        pthread_cond_wait(signal, &pool.lock);
        return;
    }
    unsigned worker = loop->seated++;
    loop->helpers++;
    pthread_mutex_unlock(&pool.lock);
    work(loop, worker);
    pthread_mutex_lock(&pool.lock);
    if (--loop->helpers == 0)
        pthread_cond_broadcast(&pool.changed);
}

static void *serve(void *unused PK_UNUSED)
{
    pthread_mutex_lock(&pool.lock);
    sched_setaffinity(0, sizeof pool.cores, &pool.cores);
    for (;;)
        help_or_wait(NULL, &pool.opened);
    return NULL;
}

/* Linux often starts a thread on its busy creator's core, where it waits for milliseconds. */
static void start_on_other_core(pthread_attr_t *attributes)
{
    int core = sched_getcpu();
    if (core < 0 || sched_getaffinity(0, sizeof pool.cores, &pool.cores) != 0)
        return;
    cpu_set_t others = pool.cores;
    CPU_CLR((unsigned)core, &others);
    if (CPU_COUNT(&others))
        pthread_attr_setaffinity_np(attributes, sizeof others, &others);
}

/* If the system refuses a thread, fewer give the same result. */
static void grow_pool(unsigned size)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    start_on_other_core(&attributes);
    for (pthread_t thread; pool.size < size && !pthread_create(&thread, &attributes, serve, NULL);)
        pool.size++;
    pthread_attr_destroy(&attributes);
}

static void open_loop(struct loop *loop)
{
    pthread_mutex_lock(&pool.lock);
    loop->older = pool.newest;
    pool.newest = loop;
    if (pool.size < loop->seats - 1)
        grow_pool(loop->seats - 1);
    for (unsigned i = 1; i < loop->seats; i++)
        pthread_cond_signal(&pool.opened);
    pthread_cond_broadcast(&pool.changed);
    pthread_mutex_unlock(&pool.lock);
}

static void close_loop(struct loop *loop)
{
    pthread_mutex_lock(&pool.lock);
    while (loop->helpers)
        help_or_wait(loop, &pool.changed);
    struct loop **link = &pool.newest;
    while (*link != loop)
        link = &(*link)->older;
    *link = loop->older;
    pthread_mutex_unlock(&pool.lock);
}

static struct pk_error *run(struct loop *loop, unsigned threads)
{
    loop->outer = current_loop;
    loop->seats = (unsigned)PK_MIN(PK_MIN(threads, PK_MAX_THREADS), loop->count);
    loop->seated = 1;
    if (loop->seats > 1)
        open_loop(loop);
    work(loop, 0);
    if (loop->seats > 1)
        close_loop(loop);
    return loop->error;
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

struct pipeline {
    const struct pk_pipeline *stages;
    void *context;

    /* Under the pool's lock. */
    size_t taken, consumed;
    bool has_ended, is_consuming;
    unsigned free_count, free_slots[PK_MAX_SLOTS]; /* a stack, so slots are reused while cached */
    unsigned ready[PK_MAX_SLOTS];                  /* by item modulo the slots: its slot plus one */
};

/* With the lock held. */
static void consume_what_is_ready(struct pipeline *pipeline)
{
    pipeline->is_consuming = true;
    while (pipeline->ready[pipeline->consumed % pipeline->stages->slots]) {
        size_t item = pipeline->consumed;
        unsigned *ready = &pipeline->ready[item % pipeline->stages->slots], slot = *ready - 1;
        pthread_mutex_unlock(&pool.lock);
        pipeline->stages->consume(pipeline->context, item, slot);
        pthread_mutex_lock(&pool.lock);
        *ready = 0;
        pipeline->free_slots[pipeline->free_count++] = slot;
        pipeline->consumed++;
        pthread_cond_broadcast(&pool.changed);
    }
    pipeline->is_consuming = false;
}

static bool lacks_slot(const struct pipeline *pipeline, size_t item)
{
    return item >= pipeline->consumed + pipeline->stages->slots;
}

static bool must_wait(const struct pipeline *pipeline, size_t item)
{
    return !pipeline->has_ended &&
           (lacks_slot(pipeline, item) || (pipeline->stages->take && item > pipeline->taken));
}

/* With the lock held. Gives the next item a *SLOT, and takes it. False if the stream has ended. */
static bool take_item(struct pipeline *pipeline, unsigned *slot)
{
    if (pipeline->has_ended)
        return false;
    *slot = pipeline->free_slots[--pipeline->free_count];
    if (!pipeline->stages->take)
        return true;
    pthread_mutex_unlock(&pool.lock);
    bool has_item = pipeline->stages->take(pipeline->context, *slot);
    pthread_mutex_lock(&pool.lock);
    pipeline->taken++;
    pipeline->has_ended = !has_item;
    pthread_cond_broadcast(&pool.changed);
    return has_item;
}

static void pass_item(void *context, size_t item, unsigned worker)
{
    struct pipeline *pipeline = context;
    unsigned slot;
    pthread_mutex_lock(&pool.lock);
    while (must_wait(pipeline, item))
        help_or_wait(current_loop, &pool.changed);
    bool has_item = take_item(pipeline, &slot);
    pthread_mutex_unlock(&pool.lock);
    if (!has_item) {
        atomic_store(&current_loop->next, current_loop->count);
        return;
    }

    pipeline->stages->produce(pipeline->context, item, slot, worker);

    pthread_mutex_lock(&pool.lock);
    pipeline->ready[item % pipeline->stages->slots] = slot + 1;
    if (!pipeline->is_consuming)
        consume_what_is_ready(pipeline);
    pthread_mutex_unlock(&pool.lock);
}

void pk_parallel_in_order(unsigned threads, size_t count, const struct pk_pipeline *stages,
                          void *context)
{
    assert(stages->slots && stages->slots <= PK_MAX_SLOTS);
    struct pipeline pipeline = {.stages = stages, .context = context};
    for (unsigned slot = stages->slots; slot-- > 0;)
        pipeline.free_slots[pipeline.free_count++] = slot;
    pk_parallel_each(PK_MIN(threads, stages->slots), count, pass_item, &pipeline);
}

void pk_call_on_large_stack(void *(*body)(void *context), void *context)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur >= STACK_BYTES) {
        body(context);
        return;
    }
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&thread, &attributes, body, context) == 0)
        pthread_join(thread, NULL);
    else
        body(context); /* which is safe for all but the deepest profiles */
    pthread_attr_destroy(&attributes);
}

unsigned pk_fit_threads(unsigned threads)
{
    /* A thread needs about twice its stack. All threads together may use 1/16 of the limit. */
    const rlim_t limit_per_thread = (rlim_t)16 * 2 * STACK_BYTES;
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return threads;
#ifdef M_ARENA_MAX
    mallopt(M_ARENA_MAX, 1); /* else glibc reserves 64 MiB more for each thread */
#endif
    return (unsigned)PK_MIN(threads, 1 + limit.rlim_cur / limit_per_thread);
}

unsigned pk_available_cores(void)
{
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)PK_MAX(1, PK_MIN(cores, (long)PK_MAX_THREADS));
}
