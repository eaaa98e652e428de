/* The few extensions to C11 that the code relies on. GCC and clang have them all. */
#ifndef PK_BASE_COMPILER_H
#define PK_BASE_COMPILER_H

#include <assert.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PK_PRINTF(string, first) __attribute__((format(printf, string, first)))
#define PK_MUST_USE __attribute__((warn_unused_result))
#define PK_NOT_NULL __attribute__((returns_nonnull))
#define PK_UNUSED __attribute__((unused))
/*
 * For hot code, and for generic code whose callbacks and sizes must be each caller's own. A
 * function that only prefetches needs it too: GCC takes a call of one for having no effect, and
 * drops it.
 */
#ifdef __OPTIMIZE__
#define PK_INLINE static inline __attribute__((always_inline))
#else
#define PK_INLINE static inline /* or deep recursion would overflow a debug build's stack */
#endif
#define PK_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PK_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* Keeps a worker's data off the next one's cache lines. pk_alloc_zeroed aligns the first. */
#define PK_CACHE_LINE_GAP char cache_line_gap[64]

#define PK_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PK_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PK_MAX(a, b) ((a) > (b) ? (a) : (b))
#define PK_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The less of two numbers, where 0 stands for one that is unknown. */
static inline uint64_t pk_least_known(uint64_t a, uint64_t b)
{
    return a && (!b || a < b) ? a : b;
}

__extension__ typedef unsigned __int128 pk_u128;

#endif
