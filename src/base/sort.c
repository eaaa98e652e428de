#include "base/sort.h"

#include "base/parallel.h"

enum { MIN_PARALLEL_RUN = 4096 };

static int compare_keys(const void *left, const void *right)
{
    const struct pk_sort_key *a = left, *b = right;
    return a->major != b->major ? PK_COMPARE(a->major, b->major) : PK_COMPARE(a->minor, b->minor);
}

enum { KEY_BYTES = 12, MIN_RADIX_KEYS = 256 };

/* From the least significant, which is 0. */
PK_INLINE uint8_t byte_of(const struct pk_sort_key *key, unsigned position)
{
    return (uint8_t)(position < 4 ? key->minor >> 8 * position : key->major >> 8 * (position - 4));
}

static void sort_by_byte(struct pk_sort_key *to, const struct pk_sort_key *from, size_t count,
                         unsigned position)
{
    size_t starts[256] = {0};
    for (size_t i = 0; i < count; i++)
        starts[byte_of(&from[i], position)]++;
    for (size_t byte = 0, start = 0; byte < PK_COUNT(starts); byte++) {
        size_t size = starts[byte];
        starts[byte] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        to[starts[byte_of(&from[i], position)]++] = from[i];
}

/* A radix sort, over only the bytes in which some keys differ. */
void pk_sort_keys(struct pk_sort_key *keys, size_t count)
{
    if (count < MIN_RADIX_KEYS) {
        pk_sort(keys, count, sizeof *keys, compare_keys);
        return;
    }
    struct pk_sort_key differing = {0};
    bool is_sorted = true, has_sorted_minors = true;
    for (size_t i = 1; i < count; i++) {
        differing.major |= keys[i].major ^ keys->major;
        differing.minor |= keys[i].minor ^ keys->minor;
        is_sorted = is_sorted && compare_keys(&keys[i - 1], &keys[i]) <= 0;
        has_sorted_minors &= keys[i - 1].minor <= keys[i].minor;
    }
    if (is_sorted)
        return;
    differing.minor = has_sorted_minors ? 0 : differing.minor;
    struct pk_sort_key *spare = pk_alloc(count, sizeof *spare), *from = keys, *to = spare;
    for (unsigned position = 0; position < KEY_BYTES; position++) {
        if (!byte_of(&differing, position))
            continue;
        sort_by_byte(to, from, count, position);
        struct pk_sort_key *sorted = to;
        to = from;
        from = sorted;
    }
    if (from == spare)
        memcpy(keys, spare, count * sizeof *keys);
    free(spare);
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
