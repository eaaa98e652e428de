#include "load/weights.h"

#include "base/saturate.h"

/* MAX_FACTOR_BITS keeps a weight times its unit far enough from 2^64 to be a precise ratio. */
enum { FINE_UNIT = 1 << 24, MAX_FACTOR_BITS = 40, COARSENING_BITS = 8 };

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
        pk_add_to(&sum, totals[i]);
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

/* 0 if it does not fit 64 bits. */
static uint64_t common_denominator(const struct pk_ratio *weights, size_t count)
{
    pk_u128 common = 1;
    for (size_t i = 0; i < count && common <= UINT64_MAX; i++) {
        uint64_t denominator = ratio_of(weights[i].numerator, weights[i].denominator).denominator;
        common *= denominator / greatest_common_divisor(common, denominator);
    }
    return common <= UINT64_MAX ? (uint64_t)common : 0;
}

static uint64_t largest_factor(const struct pk_ratio *weights, size_t count, uint64_t unit)
{
    uint64_t largest = 0;
    bool saturated = false;
    for (size_t i = 0; i < count; i++) {
        uint64_t factor = pk_scale_count(unit, weights[i], &saturated);
        largest = PK_MAX(largest, factor);
    }
    return largest;
}

uint64_t pk_unit_for(const struct pk_ratio *weights, size_t count)
{
    uint64_t unit = common_denominator(weights, count);
    if (unit && (unit <= FINE_UNIT || largest_factor(weights, count, unit) <= FINE_UNIT) &&
        largest_factor(weights, count, unit) < UINT64_MAX)
        return unit;
    for (unit = FINE_UNIT; unit > 1 && largest_factor(weights, count, unit) >> MAX_FACTOR_BITS;)
        unit = pk_coarser_unit(unit);
    return unit;
}

uint64_t pk_coarser_unit(uint64_t unit)
{
    uint64_t coarser = unit >> COARSENING_BITS;
    return coarser ? UINT64_C(1) << (63 - __builtin_clzll(coarser)) : 1;
}

struct pk_ratio pk_weight_in_unit(struct pk_ratio weight, uint64_t unit)
{
    return ratio_of((pk_u128)weight.numerator * unit, weight.denominator);
}
