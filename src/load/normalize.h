#ifndef PK_LOAD_NORMALIZE_H
#define PK_LOAD_NORMALIZE_H

#include "base/ratio.h"

/*
 * Replaces decimal WEIGHTS by the factors that give each input its weight's share of the sum of
 * TOTALS. An input whose total is 0 has no share to take.
 */
void pk_normalize_weights(struct pk_ratio *weights, const uint64_t *totals, size_t count);

#endif
