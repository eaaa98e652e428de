/*
 * A count is rounded once, after the sum. So where weights are fractions, the sum is kept in a
 * smaller unit: with the weights 0.25 and 0.5 the unit is 4, the inputs are multiplied by 1 and 2,
 * and the sum is divided by 4. Where no small unit makes all weights whole, as after normalising,
 * each input's counts are rounded to 2^-24.
 */
#ifndef PK_LOAD_WEIGHTS_H
#define PK_LOAD_WEIGHTS_H

#include "base/ratio.h"

/*
 * Replaces decimal WEIGHTS by the factors that give each input its weight's share of the sum of
 * TOTALS. An input whose total is 0 has no share to take.
 */
void pk_normalize_weights(struct pk_ratio *weights, const uint64_t *totals, size_t count);

/* 1 if all WEIGHTS are whole. */
uint64_t pk_unit_for(const struct pk_ratio *weights, size_t count);
/* The unit to try after UNIT has made a count too large. This ends at 1. */
uint64_t pk_coarser_unit(uint64_t unit);
struct pk_ratio pk_weight_in_unit(struct pk_ratio weight, uint64_t unit);

#endif
