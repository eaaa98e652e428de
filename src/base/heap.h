/*
 * A priority queue in a vector: a binary heap whose top is the item that COMPARE would sort first.
 * Equal items leave in the order in which they leave libstdc++'s priority queue. The pre-inliner
 * relies on that to decide as llvm-profgen does.
 */
#ifndef PK_BASE_HEAP_H
#define PK_BASE_HEAP_H

#include "base/sort.h"
#include "base/vector.h"

/* Adds ITEM to the COUNT items of a heap that has room for it. */
PK_INLINE void pk_heap_sift_up(void *items, size_t count, size_t size, const void *item,
                               pk_compare_fn *compare)
{
    char *bytes = items;
    size_t hole = count;
    for (; hole && compare(item, bytes + (hole - 1) / 2 * size) < 0; hole = (hole - 1) / 2)
        memcpy(bytes + hole * size, bytes + (hole - 1) / 2 * size, size);
    memcpy(bytes + hole * size, item, size);
}

/*
 * Overwrites the top. The COUNT items that are left end up first. The hole sinks to a leaf, from
 * where the last item seldom has far to rise.
 */
PK_INLINE void pk_heap_sift_down(void *items, size_t count, size_t size, pk_compare_fn *compare)
{
    char *bytes = items;
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
        child +=
            child + 1 < count && compare(bytes + (child + 1) * size, bytes + child * size) <= 0;
        memcpy(bytes + hole * size, bytes + child * size, size);
    }
    if (count)
        pk_heap_sift_up(items, hole, size, bytes + count * size, compare);
}

/* ITEM points outside the heap. */
#define pk_heap_push(heap, item, compare)                                                          \
    (pk_vector_reserve(heap, 1),                                                                   \
     pk_heap_sift_up((heap)->items, (heap)->count++, sizeof *(heap)->items, item, compare))

/* Removes the top, which is items[0]. */
#define pk_heap_pop(heap, compare)                                                                 \
    pk_heap_sift_down((heap)->items, --(heap)->count, sizeof *(heap)->items, compare)

#endif
