#include "base/text_sort.h"

#include "base/byte_order.h"
#include "base/parallel.h"
#include "base/vector.h"

enum { RANGE_TEXTS = 4096, MAX_RANGES = 4096, SAMPLES_PER_RANGE = 4, BATCH = 4096 };
enum { WORD_BYTES = 8, FEW_KEYS = 24, MAX_RECURSION = 256, AHEAD = 8 };

struct key {
    uint64_t word; /* the next bytes that are not yet known to be equal, the first one highest */
    const char *start;
    uint32_t length, index;
};

struct sorting {
    pk_text_at_fn *text_at;
    const void *context;
    size_t range_count; /* a power of 2 */
    struct key *bounds; /* the first text of each range but the first */
    pk_u128 *prefixes;  /* of those */
    uint16_t *ranges;   /* by index */
    size_t *starts;     /* of each range in the order, and lastly the end */
    uint32_t *order;
};

PK_INLINE uint64_t word_at(const struct key *key, size_t depth)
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

/*
 * Finds the first byte in which the words of KEYS differ, and returns its shift. While there is
 * none, moves the words on through the texts. Returns -1 if the texts end first.
 */
static int find_difference(struct key *keys, size_t count, size_t *depth)
{
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= keys[i].word ^ keys[0].word;
    for (bool goes_on = true; !differing && goes_on;) {
        *depth += WORD_BYTES;
        goes_on = false;
        for (size_t i = 0; i < count; i++) {
            keys[i].word = word_at(&keys[i], *depth);
            differing |= keys[i].word ^ keys[0].word;
            goes_on |= keys[i].length > *depth;
        }
    }
    return differing ? (63 - __builtin_clzll(differing)) / 8 * 8 : -1;
}

/* Sorts by the byte of the words at SHIFT. */
static void distribute(struct key *keys, struct key *spare, size_t count, int shift)
{
    uint32_t starts[UINT8_MAX + 1] = {0};
    uint8_t least = UINT8_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        uint8_t byte = (uint8_t)(keys[i].word >> shift);
        starts[byte]++;
        least = PK_MIN(least, byte);
        most = PK_MAX(most, byte);
    }
    for (uint32_t byte = least, start = 0; byte <= most; byte++) {
        uint32_t size = starts[byte];
        starts[byte] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        spare[starts[(uint8_t)(keys[i].word >> shift)]++] = keys[i];
    memcpy(keys, spare, count * sizeof *keys);
}

/*
 * A radix sort. The words of KEYS start at DEPTH, and all before that is equal if the shorter texts
 * are padded with zeros. SPARE has room for as many keys.
 */
static void sort_keys(struct key *keys, struct key *spare, size_t count, size_t depth,
                      unsigned recursion)
{
    int shift = find_difference(keys, count, &depth);
    if (shift < 0 || recursion == MAX_RECURSION) {
        pk_sort(keys, count, sizeof *keys, compare_texts);
        return;
    }
    if (count <= FEW_KEYS) {
        pk_insertion_sort((char *)keys, count, sizeof *keys, pk_compare_starts);
        shift = 0;
    } else {
        distribute(keys, spare, count, shift);
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && keys[end].word >> shift == keys[first].word >> shift)
            end++;
        if (end - first > 1)
            sort_keys(keys + first, spare, end - first, depth, recursion + 1);
    }
}

static void sort_from_start(struct key *keys, struct key *spare, size_t count)
{
    for (size_t i = 0; i < count; i++)
        keys[i].word = word_at(&keys[i], 0);
    if (count > 1)
        sort_keys(keys, spare, count, 0, 0);
}

static void sort_all_keys(struct key *keys, size_t count)
{
    struct key *spare = pk_alloc(count, sizeof *spare);
    sort_from_start(keys, spare, count);
    free(spare);
}

PK_INLINE void prefetch_texts(const struct key *keys, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(keys[i].start);
        __builtin_prefetch(keys[i].start + PK_MIN(keys[i].length, 48));
    }
}

static pk_u128 prefix_of(const struct key *key)
{
    return (pk_u128)word_at(key, 0) << 64 | word_at(key, WORD_BYTES);
}

static void choose_bounds(struct sorting *sorting, size_t count)
{
    size_t samples = sorting->range_count > 1 ? sorting->range_count * SAMPLES_PER_RANGE : 0;
    sorting->bounds = pk_alloc(samples, sizeof *sorting->bounds);
    for (size_t i = 0; i < samples; i++)
        sorting->bounds[i] = key_of(sorting, i * (count / samples));
    sort_all_keys(sorting->bounds, samples);
    for (size_t i = 0; i + 1 < sorting->range_count; i++) {
        sorting->bounds[i] = sorting->bounds[(i + 1) * SAMPLES_PER_RANGE];
        sorting->bounds[i].word = 0;
        sorting->prefixes[i] = prefix_of(&sorting->bounds[i]);
    }
}

/* The search has no branches to mispredict, unless a bound starts with the same 16 bytes. */
static size_t range_of(const struct sorting *sorting, const struct key *key)
{
    pk_u128 prefix = prefix_of(key);
    size_t range = 0, last = sorting->range_count - 1;
    for (size_t step = sorting->range_count / 2; step; step /= 2)
        range += step & -(size_t)(sorting->prefixes[range + step - 1] < prefix);
    if (range == last || sorting->prefixes[range] != prefix)
        return range;
    size_t ties = 1;
    while (range + ties < last && sorting->prefixes[range + ties] == prefix)
        ties = PK_MIN(2 * ties, last - range);
    return range + pk_count_below(key, sorting->bounds + range, ties, sizeof *key, compare_texts);
}

static void find_ranges(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    const struct sorting *sorting = context;
    for (size_t i = first; i < end; i++) {
        if (i + AHEAD < end)
            __builtin_prefetch(key_of(sorting, i + AHEAD).start);
        struct key key = key_of(sorting, i);
        sorting->ranges[i] = (uint16_t)range_of(sorting, &key);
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
    for (size_t i = 0; i < count; i++)
        keys[i] = key_of(sorting, order[i]);
    prefetch_texts(keys, count);
    sort_all_keys(keys, count);
    for (size_t i = 0; i < count; i++)
        order[i] = keys[i].index;
    free(keys);
}

/* Leaves the order with the ranges in their places, but each still unsorted. */
static struct sorting cut_into_ranges(size_t count, pk_text_at_fn *text_at, const void *context,
                                      unsigned threads)
{
    size_t range_count = 1;
    while (range_count < MAX_RANGES && range_count * RANGE_TEXTS < count)
        range_count *= 2;
    struct sorting sorting = {.text_at = text_at,
                              .context = context,
                              .range_count = range_count,
                              .prefixes = pk_alloc_zeroed(range_count, sizeof *sorting.prefixes),
                              .ranges = pk_alloc(count, sizeof *sorting.ranges),
                              .starts = pk_alloc_zeroed(range_count + 1, sizeof *sorting.starts),
                              .order = pk_alloc(count, sizeof *sorting.order)};
    choose_bounds(&sorting, count);
    pk_parallel_ranges(threads, count, BATCH, find_ranges, &sorting);
    group_by_range(&sorting, count);
    free(sorting.bounds);
    free(sorting.prefixes);
    return sorting;
}

uint32_t *pk_text_order(size_t count, pk_text_at_fn *text_at, const void *context, unsigned threads)
{
    struct sorting sorting = cut_into_ranges(count, text_at, context, threads);
    pk_parallel_each(threads, sorting.range_count, sort_range, &sorting);
    free(sorting.ranges);
    free(sorting.starts);
    return sorting.order;
}

struct ties {
    struct pk_sort_key *keys;
    pk_text_at_fn *text_at;
    const void *context;
    unsigned threads;
    PK_VECTOR(size_t) starts; /* of batches, each of whole runs of equal keys; and lastly the end */
};

static struct pk_text tied_text_at(const void *context, size_t index)
{
    const struct ties *ties = context;
    return ties->text_at(ties->context, ties->keys[index].index);
}

/* A long run of equal keys, which is all of TIES. */
static void sort_long_run(const struct ties *ties, size_t count)
{
    uint32_t *order = pk_text_order(count, tied_text_at, ties, ties->threads);
    for (size_t i = 0; i < count; i++)
        order[i] = ties->keys[order[i]].index;
    for (size_t i = 0; i < count; i++)
        ties->keys[i].index = order[i];
    free(order);
}

static size_t end_of_run(const struct pk_sort_key *keys, size_t first, size_t count)
{
    size_t end = first + 1;
    while (end < count && pk_compare_sort_keys(&keys[first], &keys[end]) == 0)
        end++;
    return end;
}

static void sort_ties(void *context, size_t batch, unsigned worker PK_UNUSED)
{
    struct ties ties = *(const struct ties *)context;
    size_t count = ties.starts.items[batch + 1] - ties.starts.items[batch], tied = 0;
    ties.keys += ties.starts.items[batch];
    if (count > RANGE_TEXTS) {
        sort_long_run(&ties, count);
        return;
    }
    struct key *keys = pk_alloc(2 * count, sizeof *keys), *spare = keys + count;
    for (size_t first = 0, end; first < count; first = end) {
        end = end_of_run(ties.keys, first, count);
        for (size_t i = first; end - first > 1 && i < end; i++) {
            struct pk_text text = tied_text_at(&ties, i);
            keys[tied++] = (struct key){0, text.start, (uint32_t)text.length, ties.keys[i].index};
        }
    }
    prefetch_texts(keys, tied);
    struct key *next = keys;
    for (size_t first = 0, end; first < count; first = end) {
        end = end_of_run(ties.keys, first, count);
        if (end - first == 1)
            continue;
        sort_from_start(next, spare, end - first);
        for (size_t i = first; i < end; i++)
            ties.keys[i].index = next++->index;
    }
    free(keys);
}

void pk_sort_keys_and_texts(struct pk_sort_key *keys, size_t count, size_t wanted,
                            pk_text_at_fn *text_at, const void *context, unsigned threads)
{
    pk_sort_keys(keys, count);
    struct ties ties = {keys, text_at, context, threads, {0}};
    *pk_vector_add(&ties.starts) = 0;
    size_t first = 0;
    for (size_t end; first < PK_MIN(wanted, count); first = end) {
        end = end_of_run(keys, first, count);
        if (first && end - *pk_vector_last(&ties.starts) > RANGE_TEXTS)
            *pk_vector_add(&ties.starts) = first;
    }
    *pk_vector_add(&ties.starts) = first;
    pk_parallel_each(threads, ties.starts.count - 1, sort_ties, &ties);
    pk_vector_fini(&ties.starts);
}

struct ranking {
    struct sorting sorting;
    const size_t *cuts;
    size_t cut_count;
    uint32_t *ranks;
};

static void rank_by_range(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    const struct ranking *ranking = context;
    for (size_t i = first; i < end; i++)
        ranking->ranks[i] = (uint32_t)ranking->sorting.starts[ranking->sorting.ranges[i]];
}

static void rank_exactly_if_cut(void *context, size_t range, unsigned worker)
{
    struct ranking *ranking = context;
    size_t start = ranking->sorting.starts[range], end = ranking->sorting.starts[range + 1],
           cut = 0;
    while (cut < ranking->cut_count && ranking->cuts[cut] < start)
        cut++;
    if (cut == ranking->cut_count || ranking->cuts[cut] >= end)
        return;
    sort_range(&ranking->sorting, range, worker);
    for (size_t rank = start; rank < end; rank++)
        ranking->ranks[ranking->sorting.order[rank]] = (uint32_t)rank;
}

/* A text's rank is the start of its range. Only ranges that hold a cut are ranked exactly. */
uint32_t *pk_rough_text_ranks(size_t count, pk_text_at_fn *text_at, const void *context,
                              const size_t *cuts, size_t cut_count, unsigned threads)
{
    struct ranking ranking = {cut_into_ranges(count, text_at, context, threads), cuts, cut_count,
                              pk_alloc(count, sizeof *ranking.ranks)};
    pk_parallel_ranges(threads, count, BATCH, rank_by_range, &ranking);
    pk_parallel_each(threads, ranking.sorting.range_count, rank_exactly_if_cut, &ranking);
    free(ranking.sorting.ranges);
    free(ranking.sorting.starts);
    free(ranking.sorting.order);
    return ranking.ranks;
}
