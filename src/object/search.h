/* Tables whose items begin with a uint64_t address, and are sorted by it. */
#ifndef PK_OBJECT_SEARCH_H
#define PK_OBJECT_SEARCH_H

#include "base/compiler.h"

static inline int pk_compare_starts(const void *a, const void *b)
{
    return PK_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

PK_INLINE size_t pk_count_items_up_to(const void *items, size_t count, size_t size,
                                      uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (pk_compare_starts((const char *)items + middle * size, &address) <= 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* How many items of a vector start at or before ADDRESS. */
#define pk_count_up_to(vector, address)                                                            \
    pk_count_items_up_to((vector)->items, (vector)->count, sizeof *(vector)->items, address)

#endif
