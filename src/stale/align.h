/* Pairing a flat function's call sites with the calls of the new build. */
#ifndef PK_STALE_ALIGN_H
#define PK_STALE_ALIGN_H

#include "stale/chain.h"
#include "stale/matching.h"

/*
 * How much a pair of a site and a call adds to a chain (chain.h). A pair that weighs less than
 * PK_SHIFT_COST is kept only if other pairs have its shift too. No pair weighs more than twice that
 * cost, so one pair cannot pull the chain away from the shift of its neighbours and back.
 */
enum {
    PK_SAME_CALLEE_WEIGHT = 24,
    PK_LIKELY_WEIGHT = 18,
    PK_POSSIBLE_WEIGHT = 10,
};

struct pk_alignment {
    const struct pk_matching *matching;
    const struct pk_flat_function *flat;
    const struct pk_built_function *function;
    pk_anchor_pairs pairs; /* of a site's index and a call's rank */
};

/* The CALLS, which are by loc, that are near enough to SITE to be tried. */
struct pk_calls pk_alignment_calls_near(const struct pk_alignment *alignment, uint32_t site,
                                        struct pk_calls calls);
void pk_alignment_add(struct pk_alignment *alignment, uint32_t site, const struct pk_call *call,
                      int32_t weight);
/* Pairs SITE with the calls to its callees, and with indirect calls. */
void pk_alignment_add_by_callee(struct pk_alignment *alignment, uint32_t site);

/* Cuts the pairs, which were added site by site, down to the best chain. */
void pk_alignment_solve(struct pk_alignment *alignment);

#endif
