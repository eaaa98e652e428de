/* Weights as exact fractions, so that scaling gives the same counts on every machine. */
#ifndef PK_BASE_RATIO_H
#define PK_BASE_RATIO_H

#include "base/buffer.h"

/* The denominator is never 0. */
struct pk_ratio {
    uint64_t numerator, denominator;
};

#define PK_RATIO_ONE ((struct pk_ratio){1, 1})

static inline bool pk_ratio_is_one(struct pk_ratio ratio)
{
    return ratio.numerator == ratio.denominator;
}

/* Reads a positive decimal such as 3 or 0.25, exactly. */
bool pk_ratio_parse(struct pk_text text, struct pk_ratio *ratio);

/* The same, or a fraction such as 1/3, which may be 0. */
bool pk_weight_parse(struct pk_text text, struct pk_ratio *weight);
/* Whether pk_ratio_parse could have given RATIO. */
bool pk_ratio_is_decimal(struct pk_ratio ratio);
/* As pk_weight_parse reads it. */
void pk_put_weight(struct pk_buffer *out, struct pk_ratio weight);

/* Rounds to nearest, halves up, and sets *SATURATED if the result stays at 2^64-1. */
static inline uint64_t pk_scale_count(uint64_t count, struct pk_ratio ratio, bool *saturated)
{
    pk_u128 product = (pk_u128)count * ratio.numerator + ratio.denominator / 2;
    if (ratio.denominator != 1) /* a wide division is a call, and seldom needed */
        product =
            product >> 64 ? product / ratio.denominator : (uint64_t)product / ratio.denominator;
    if (product <= UINT64_MAX)
        return (uint64_t)product;
    *saturated = true;
    return UINT64_MAX;
}

#endif
