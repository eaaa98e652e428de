/* Stable merge sorts: n log n at worst, and linear on what is already in order. */
#ifndef PK_BASE_SORT_H
#define PK_BASE_SORT_H

#include <string.h>

#include "base/memory.h"

typedef int pk_compare_fn(const void *a, const void *b);

/* Defines a pk_compare_fn, as in PK_ORDER(by_age, struct pet, PK_RISING(age)). */
#define PK_ORDER(name, type, order)                                                                \
    static inline int name(const void *left, const void *right)                                    \
    {                                                                                              \
        const type *a = left, *b = right;                                                          \
        return order;                                                                              \
    }                                                                                              \
    struct pk_needs_semicolon
#define PK_RISING(field) PK_COMPARE(a->field, b->field)
#define PK_FALLING(field) PK_COMPARE(b->field, a->field)
/* FIRST is evaluated twice, so it should be cheap. */
#define PK_THEN(first, second) ((first) ? (first) : (second))

enum { PK_SORT_RUN = 8, PK_SORT_MAX_ITEM = 128 };

/* Merges the sorted runs [LEFT, RIGHT) and [RIGHT, END) into OUT. */
PK_INLINE void pk_merge_runs(char *out, const char *left, const char *right, const char *end,
                             size_t size, pk_compare_fn *compare)
{
    const char *left_end = right;
    if (right < end && compare(right - size, right) > 0) {
        for (; left < left_end && right < end; out += size) {
            bool take_right = compare(left, right) > 0;
            memcpy(out, take_right ? right : left, size);
            right += take_right ? size : 0;
            left += take_right ? 0 : size;
        }
    }
    memcpy(out, left, (size_t)(left_end - left));
    memcpy(out + (left_end - left), right, (size_t)(end - right));
}

PK_INLINE void pk_insertion_sort(char *items, size_t count, size_t size, pk_compare_fn *compare)
{
    assert(size <= PK_SORT_MAX_ITEM);
    _Alignas(max_align_t) char held[PK_SORT_MAX_ITEM];
    for (size_t i = 1; i < count; i++) {
        char *hole = items + i * size;
        if (compare(hole - size, hole) <= 0)
            continue;
        memcpy(held, hole, size);
        do {
            memcpy(hole, hole - size, size);
            hole -= size;
        } while (hole > items && compare(hole - size, held) > 0);
        memcpy(hole, held, size);
    }
}

/* Expands at each call so that COMPARE is inlined. SIZE is at most PK_SORT_MAX_ITEM. */
PK_INLINE void pk_sort(void *items, size_t count, size_t size, pk_compare_fn *compare)
{
    char *from = items;
    for (size_t i = 0; i < count; i += PK_SORT_RUN)
        pk_insertion_sort(from + i * size, PK_MIN((size_t)PK_SORT_RUN, count - i), size, compare);
    if (count <= PK_SORT_RUN)
        return;
    char *spare = pk_alloc(count, size), *to = spare;
    for (size_t run = PK_SORT_RUN; run < count; run *= 2) {
        for (size_t i = 0; i < count; i += 2 * run)
            pk_merge_runs(to + i * size, from + i * size, from + PK_MIN(i + run, count) * size,
                          from + PK_MIN(i + 2 * run, count) * size, size, compare);
        char *merged = to;
        to = from;
        from = merged;
    }
    if (from == spare)
        memcpy(items, spare, count * size);
    free(spare);
}

/* Sorts ITEMS and keeps the first of each run of equal ones. Returns how many are left. */
PK_INLINE size_t pk_sort_distinct(void *items, size_t count, size_t size, pk_compare_fn *compare)
{
    pk_sort(items, count, size, compare);
    char *bytes = items;
    size_t kept = count > 0;
    for (size_t i = 1; i < count; i++)
        if (compare(bytes + (kept - 1) * size, bytes + i * size) != 0)
            memmove(bytes + kept++ * size, bytes + i * size, size);
    return kept;
}

/* How many of the sorted ITEMS are below KEY, which is of their type. */
PK_INLINE size_t pk_count_below(const void *key, const void *items, size_t count, size_t size,
                                pk_compare_fn *compare)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (compare((const char *)items + middle * size, key) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Orders items whose first field is a uint64_t, such as a start address, by that field. */
static inline int pk_compare_starts(const void *a, const void *b)
{
    return PK_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* The same, the largest first. */
static inline int pk_compare_falling(const void *a, const void *b)
{
    return pk_compare_starts(b, a);
}

PK_ORDER(pk_compare_u32, uint32_t, PK_COMPARE(*a, *b));

/* Puts an item that starts at KEY below the key, so that pk_count_below counts it too. */
static inline int pk_compare_start_to_limit(const void *item, const void *key)
{
    return pk_compare_starts(item, key) <= 0 ? -1 : 1;
}

/* How many items of a VECTOR that is sorted by pk_compare_starts start at or before ADDRESS. */
#define pk_count_up_to(vector, address)                                                            \
    pk_count_below(&(uint64_t){address}, (vector)->items, (vector)->count,                         \
                   sizeof *(vector)->items, pk_compare_start_to_limit)

/* Stands for a large item while sorting: ordered by major, then minor. */
struct pk_sort_key {
    uint64_t major;
    uint32_t minor;
    uint32_t index;
};

PK_ORDER(pk_compare_sort_keys, struct pk_sort_key, PK_THEN(PK_RISING(major), PK_RISING(minor)));

void pk_sort_keys(struct pk_sort_key *keys, size_t count);

/* pk_sort on several threads, for comparisons that cost more than a call. */
void pk_sort_in_parallel(void *items, size_t count, size_t size, pk_compare_fn *compare,
                         unsigned threads);

#endif
