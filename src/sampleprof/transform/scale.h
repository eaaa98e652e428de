/* Multiplying every count of a profile. */
#ifndef PK_SAMPLEPROF_TRANSFORM_SCALE_H
#define PK_SAMPLEPROF_TRANSFORM_SCALE_H

#include "sampleprof/model/profile.h"

/* The denominator is never 0. */
struct pk_ratio {
    uint64_t numerator, denominator;
};

#define PK_RATIO_ONE ((struct pk_ratio){1, 1})

/* Reads a positive decimal such as 3 or 0.25, exactly. */
bool pk_ratio_parse(struct pk_text text, struct pk_ratio *ratio);

/* Rounds to nearest, halves up, and sets *SATURATED if the result sticks at 2^64-1. */
static inline uint64_t pk_scale_count(uint64_t count, struct pk_ratio ratio, bool *saturated)
{
    pk_u128 product = (pk_u128)count * ratio.numerator;
    if (ratio.denominator != 1)
        product = (product + ratio.denominator / 2) / ratio.denominator;
    if (product <= UINT64_MAX)
        return (uint64_t)product;
    *saturated = true;
    return UINT64_MAX;
}

void pk_profile_scale(struct pk_profile *profile, struct pk_ratio ratio);

#endif
