#include "base/sort.h"

#include "base/parallel.h"

enum { MIN_PARALLEL_RUN = 4096 };

static int compare_keys(const void *left, const void *right)
{
    const struct pk_sort_key *a = left, *b = right;
    return a->major != b->major ? PK_COMPARE(a->major, b->major) : PK_COMPARE(a->minor, b->minor);
}

void pk_sort_keys(struct pk_sort_key *keys, size_t count)
{
    pk_sort(keys, count, sizeof *keys, compare_keys);
}

struct runs {
    char *from, *to;
    size_t count, size, length;
    pk_compare_fn *compare;
};

static char *run_start(const struct runs *runs, size_t run)
{
    return runs->from + PK_MIN(run * runs->length, runs->count) * runs->size;
}

static void sort_run(void *context, size_t run, unsigned worker PK_UNUSED)
{
    const struct runs *runs = context;
    size_t count = PK_MIN(runs->length, runs->count - run * runs->length);
    pk_sort(run_start(runs, run), count, runs->size, runs->compare);
}

static void merge_pair(void *context, size_t pair, unsigned worker PK_UNUSED)
{
    const struct runs *runs = context;
    char *left = run_start(runs, 2 * pair);
    pk_merge_runs(runs->to + (left - runs->from), left, run_start(runs, 2 * pair + 1),
                  run_start(runs, 2 * pair + 2), runs->size, runs->compare);
}

void pk_sort_in_parallel(void *items, size_t count, size_t size, pk_compare_fn *compare,
                         unsigned threads)
{
    char *spare = pk_alloc(count, size);
    size_t length = PK_MAX(count / threads + 1, (size_t)MIN_PARALLEL_RUN);
    struct runs runs = {items, spare, count, size, length, compare};
    pk_parallel_each(threads, (count + length - 1) / length, sort_run, &runs);
    for (; runs.length < count; runs.length *= 2) {
        pk_parallel_each(threads, (count - 1) / (2 * runs.length) + 1, merge_pair, &runs);
        char *merged = runs.to;
        runs.to = runs.from;
        runs.from = merged;
    }
    if (runs.from == spare)
        memcpy(items, spare, count * size);
    free(spare);
}
