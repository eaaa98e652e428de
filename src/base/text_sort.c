#include "base/text_sort.h"

#include "base/byte_order.h"
#include "base/parallel.h"
#include "base/sort.h"

enum { RANGE_TEXTS = 2048, MAX_RANGES = 4096, SAMPLES_PER_RANGE = 4, BATCH = 4096 };
enum { WORD_BYTES = 8, MAX_RECURSION = 64 };

struct key {
    uint64_t word; /* the next bytes that are not yet known to be equal, the first one highest */
    const char *start;
    uint32_t length, index;
};

struct sorting {
    pk_text_at_fn *text_at;
    const void *context;
    size_t range_count;
    struct key *bounds; /* the first text of each range but the first */
    uint16_t *ranges;   /* by index */
    size_t *starts;     /* of each range in the order, and lastly the end */
    uint32_t *order;
};

static uint64_t word_at(const struct key *key, size_t depth)
{
    if (key->length >= depth + WORD_BYTES)
        return pk_load_u64(key->start + depth, PK_BIG_ENDIAN);
    char padded[WORD_BYTES] = {0};
    if (key->length > depth)
        memcpy(padded, key->start + depth, key->length - depth);
    return pk_load_u64(padded, PK_BIG_ENDIAN);
}

static struct key key_of(const struct sorting *sorting, size_t index)
{
    struct pk_text text = sorting->text_at(sorting->context, index);
    return (struct key){0, text.start, (uint32_t)text.length, (uint32_t)index};
}

static int compare_texts(const void *left, const void *right)
{
    const struct key *a = left, *b = right;
    if (a->word != b->word)
        return PK_COMPARE(a->word, b->word);
    return pk_text_compare((struct pk_text){a->start, a->length},
                           (struct pk_text){b->start, b->length});
}

/* The first DEPTH bytes of KEYS are equal, if the shorter texts are padded with zeros. */
static void sort_keys(struct key *keys, size_t count, size_t depth, unsigned recursion)
{
    bool differ = false, go_on = true;
    for (; go_on && !differ; depth += WORD_BYTES) {
        go_on = false;
        for (size_t i = 0; i < count; i++) {
            keys[i].word = word_at(&keys[i], depth);
            differ |= keys[i].word != keys[0].word;
            go_on |= keys[i].length > depth + WORD_BYTES;
        }
    }
    if (!differ || count <= PK_SORT_RUN || recursion == MAX_RECURSION) {
        pk_sort(keys, count, sizeof *keys, compare_texts);
        return;
    }
    pk_sort(keys, count, sizeof *keys, pk_compare_starts);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && keys[end].word == keys[first].word)
            end++;
        if (end - first > 1)
            sort_keys(keys + first, end - first, depth, recursion + 1);
    }
}

static void choose_bounds(struct sorting *sorting, size_t count)
{
    size_t samples = sorting->range_count > 1 ? sorting->range_count * SAMPLES_PER_RANGE : 0;
    sorting->bounds = pk_alloc(samples, sizeof *sorting->bounds);
    for (size_t i = 0; i < samples; i++)
        sorting->bounds[i] = key_of(sorting, i * (count / samples));
    sort_keys(sorting->bounds, samples, 0, 0);
    for (size_t i = 0; i + 1 < sorting->range_count; i++) {
        sorting->bounds[i] = sorting->bounds[(i + 1) * SAMPLES_PER_RANGE];
        sorting->bounds[i].word = word_at(&sorting->bounds[i], 0);
    }
}

static void find_ranges(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    const struct sorting *sorting = context;
    for (size_t i = first; i < end; i++) {
        struct key key = key_of(sorting, i);
        key.word = word_at(&key, 0);
        sorting->ranges[i] = (uint16_t)pk_count_below(
            &key, sorting->bounds, sorting->range_count - 1, sizeof key, compare_texts);
    }
}

static void group_by_range(struct sorting *sorting, size_t count)
{
    size_t *starts = sorting->starts;
    for (size_t i = 0; i < count; i++)
        starts[sorting->ranges[i]]++;
    for (size_t range = 0; range < sorting->range_count; range++)
        starts[range + 1] += starts[range];
    for (size_t i = count; i-- > 0;)
        sorting->order[--starts[sorting->ranges[i]]] = (uint32_t)i;
}

static void sort_range(void *context, size_t range, unsigned worker PK_UNUSED)
{
    const struct sorting *sorting = context;
    uint32_t *order = sorting->order + sorting->starts[range];
    size_t count = sorting->starts[range + 1] - sorting->starts[range];
    struct key *keys = pk_alloc(count, sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        keys[i] = key_of(sorting, order[i]);
        __builtin_prefetch(keys[i].start);
    }
    sort_keys(keys, count, 0, 0);
    for (size_t i = 0; i < count; i++)
        order[i] = keys[i].index;
    free(keys);
}

uint32_t *pk_text_order(size_t count, pk_text_at_fn *text_at, const void *context, unsigned threads)
{
    size_t range_count = PK_MIN(count / RANGE_TEXTS + 1, (size_t)MAX_RANGES);
    struct sorting sorting = {.text_at = text_at,
                              .context = context,
                              .range_count = range_count,
                              .ranges = pk_alloc(count, sizeof *sorting.ranges),
                              .starts = pk_alloc_zeroed(range_count + 1, sizeof *sorting.starts),
                              .order = pk_alloc(count, sizeof *sorting.order)};
    choose_bounds(&sorting, count);
    pk_parallel_ranges(threads, count, BATCH, find_ranges, &sorting);
    group_by_range(&sorting, count);
    pk_parallel_each(threads, range_count, sort_range, &sorting);
    free(sorting.bounds);
    free(sorting.ranges);
    free(sorting.starts);
    return sorting.order;
}
