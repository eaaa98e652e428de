#include "load/normalize.h"

#include "base/saturate.h"

static unsigned bits_past_64(pk_u128 value)
{
    return value >> 64 ? 64 - (unsigned)__builtin_clzll((uint64_t)(value >> 64)) : 0;
}

static pk_u128 greatest_common_divisor(pk_u128 a, pk_u128 b)
{
    return b ? greatest_common_divisor(b, a % b) : a;
}

/* Exact if the reduced fraction fits, and else to the precision that does. */
static struct pk_ratio ratio_of(pk_u128 numerator, pk_u128 denominator)
{
    pk_u128 divisor = greatest_common_divisor(numerator, denominator);
    if (divisor > 1) {
        numerator /= divisor;
        denominator /= divisor;
    }
    unsigned excess = bits_past_64(numerator | denominator);
    return (struct pk_ratio){(uint64_t)(numerator >> excess),
                             PK_MAX((uint64_t)(denominator >> excess), 1)};
}

void pk_normalize_weights(struct pk_ratio *weights, const uint64_t *totals, size_t count)
{
    uint64_t unit = 1,
             sum = 0; /* denominators are powers of ten, so the largest is common to all */
    for (size_t i = 0; i < count; i++) {
        unit = PK_MAX(unit, weights[i].denominator);
        sum = pk_saturating_add(sum, totals[i]);
    }
    pk_u128 all_weights = 0;
    for (size_t i = 0; i < count; i++)
        if (totals[i])
            all_weights += (pk_u128)weights[i].numerator * (unit / weights[i].denominator);
    for (size_t i = 0; i < count; i++) {
        pk_u128 weight = (pk_u128)weights[i].numerator * (unit / weights[i].denominator);
        if (totals[i] == 0 || all_weights == 0) {
            weights[i] = PK_RATIO_ONE;
            continue;
        }
        struct pk_ratio share = ratio_of(weight, all_weights);
        weights[i] =
            ratio_of((pk_u128)share.numerator * sum, (pk_u128)share.denominator * totals[i]);
    }
}
