/* Arithmetic on counts. A result that does not fit stays at 0 or at 2^64-1: it never wraps. */
#ifndef PK_BASE_SATURATE_H
#define PK_BASE_SATURATE_H

#include "base/compiler.h"

static inline uint64_t pk_saturating_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static inline void pk_add_to(uint64_t *sum, uint64_t more)
{
    *sum = pk_saturating_add(*sum, more);
}

static inline uint64_t pk_saturating_subtract(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static inline uint64_t pk_saturating_multiply(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

/* Adds MORE to *COUNT. Sets *SATURATED if the sum does not fit, and never clears it. */
static inline void pk_count_add(uint64_t *count, uint64_t more, bool *saturated)
{
    if (PK_UNLIKELY(__builtin_add_overflow(*count, more, count))) {
        *count = UINT64_MAX;
        *saturated = true;
    }
}

#endif
