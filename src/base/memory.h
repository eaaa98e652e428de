/*
 * Allocation that does not fail: without memory no command can go on, so the process says so and
 * exits 1, leaving the old output in place. Everything here is released with free().
 */
#ifndef PK_BASE_MEMORY_H
#define PK_BASE_MEMORY_H

#include <stdlib.h>

#include "base/compiler.h"

#define PK_HUGE_PAGE ((size_t)2 << 20)

_Noreturn void pk_out_of_memory(void);

PK_NOT_NULL void *pk_alloc(size_t count, size_t size);
PK_NOT_NULL void *pk_alloc_zeroed(size_t count, size_t size);
/*
 * The same for a hash table, whose pages are all read before they are written. Writing them first
 * spares each page a second fault, which would interrupt every other core.
 */
PK_NOT_NULL void *pk_alloc_cleared(size_t count, size_t size);
PK_NOT_NULL void *pk_resize(void *block, size_t count, size_t size);
/* One aligned huge page. */
PK_NOT_NULL void *pk_alloc_huge_page(void);
PK_NOT_NULL char *pk_copy_string(const char *text, size_t length);

/*
 * Gives every large block a mapping of its own. Left alone, glibc moves them to its heap after the
 * first is freed, where the gaps between them make a long merge half as large again.
 */
void pk_memory_init(void);

#endif
