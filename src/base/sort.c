#include "base/sort.h"

#include "base/parallel.h"

enum { MIN_PARALLEL_RUN = 4096 };

enum { KEY_BITS = 96, MAX_DIGIT_BITS = 11, MIN_RADIX_KEYS = 256 };

/* The digit is within the minor or within the major. SHIFT counts from the minor's lowest bit. */
PK_INLINE size_t digit_of(const struct pk_sort_key *key, unsigned shift, size_t mask)
{
    return (shift < 32 ? key->minor >> shift : key->major >> (shift - 32)) & mask;
}

static void sort_by_digit(struct pk_sort_key *to, const struct pk_sort_key *from, size_t count,
                          unsigned shift, unsigned bits)
{
    uint32_t starts[1 << MAX_DIGIT_BITS];
    size_t mask = ((size_t)1 << bits) - 1;
    memset(starts, 0, sizeof *starts << bits);
    for (size_t i = 0; i < count; i++)
        starts[digit_of(&from[i], shift, mask)]++;
    for (uint32_t digit = 0, start = 0; digit <= mask; digit++) {
        uint32_t size = starts[digit];
        starts[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        to[starts[digit_of(&from[i], shift, mask)]++] = from[i];
}

/* A radix sort, whose digits start only at bits in which some keys differ. */
void pk_sort_keys(struct pk_sort_key *keys, size_t count)
{
    if (count < MIN_RADIX_KEYS) {
        pk_sort(keys, count, sizeof *keys, pk_compare_sort_keys);
        return;
    }
    struct pk_sort_key differing = {0};
    bool is_sorted = true, has_sorted_minors = true;
    for (size_t i = 1; i < count; i++) {
        differing.major |= keys[i].major ^ keys->major;
        differing.minor |= keys[i].minor ^ keys->minor;
        is_sorted = is_sorted && pk_compare_sort_keys(&keys[i - 1], &keys[i]) <= 0;
        has_sorted_minors &= keys[i - 1].minor <= keys[i].minor;
    }
    if (is_sorted)
        return;
    differing.minor = has_sorted_minors ? 0 : differing.minor;
    struct pk_sort_key *spare = pk_alloc(count, sizeof *spare), *from = keys, *to = spare;
    for (unsigned shift = 0; shift < KEY_BITS;) {
        if (!digit_of(&differing, shift, 1)) {
            shift++;
            continue;
        }
        unsigned bits =
            PK_MIN(shift < 32 ? 32 - shift : KEY_BITS - shift, (unsigned)MAX_DIGIT_BITS);
        sort_by_digit(to, from, count, shift, bits);
        shift += bits;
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
