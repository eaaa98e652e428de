/* A growable array. A zeroed vector is empty. The macros may evaluate an argument twice. */
#ifndef PK_BASE_VECTOR_H
#define PK_BASE_VECTOR_H

#include <string.h>

#include "base/memory.h"

#define PK_VECTOR(type)                                                                            \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count, capacity;                                                                    \
    }

static inline void *pk_vector_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    *capacity = PK_MAX(needed, *capacity * 2 + 8);
    return pk_resize(items, *capacity, size);
}

/* Makes room for MORE items past the count. */
#define pk_vector_reserve(vector, more)                                                            \
    (PK_UNLIKELY((vector)->capacity - (vector)->count < (more))                                    \
         ? (void)((vector)->items =                                                                \
                      pk_vector_grow((vector)->items, &(vector)->capacity,                         \
                                     (vector)->count + (more), sizeof *(vector)->items))           \
         : (void)0)

/* Appends an uninitialised item and points at it: *pk_vector_add(&v) = value. */
#define pk_vector_add(vector) (pk_vector_reserve(vector, 1), &(vector)->items[(vector)->count++])

/* Appends MORE items from the array FROM, which may be NULL if that is 0. */
#define pk_vector_append(vector, from, more)                                                       \
    ((more) ? (void)(pk_vector_reserve(vector, more),                                              \
                     memcpy(&(vector)->items[(vector)->count], from,                               \
                            (more) * sizeof *(vector)->items),                                     \
                     (vector)->count += (more))                                                    \
            : (void)0)

/* Points at an item, and asserts that it is there. */
#define pk_vector_at(vector, index)                                                                \
    (assert((vector)->items && (index) < (vector)->count), &(vector)->items[index])

#define pk_vector_last(vector) pk_vector_at(vector, (vector)->count - 1)

#define pk_vector_fini(vector)                                                                     \
    (free((void *)(vector)->items), (vector)->items = NULL,                                        \
     (vector)->count = (vector)->capacity = 0)

typedef PK_VECTOR(const char *) pk_strings;

#endif
