/* Sorted arrays as sets. These expand at each call, as pk_sort does, so that COMPARE is inlined. */
#ifndef PK_STALE_SORTED_H
#define PK_STALE_SORTED_H

#include "base/sort.h"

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

#endif
