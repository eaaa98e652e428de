/* Pairing a subject's call sites with the calls of the new build. */
#ifndef PK_STALE_ALIGN_H
#define PK_STALE_ALIGN_H

#include "stale/chain.h"
#include "stale/matching.h"

/*
 * A pair that weighs less than a change of shift needs the support of others. None weighs more than
 * two changes, the price of a detour from neighbours that agree.
 */
enum {
    PK_SAME_CALLEE_WEIGHT = 24,
    PK_LIKELY_WEIGHT = 18,
    PK_POSSIBLE_WEIGHT = 10,
};

struct pk_alignment {
    const struct pk_matching *matching;
    const struct pk_subject *subject;
    const struct pk_outlined *function;
    pk_anchor_pairs pairs; /* of a site's index and a call's rank */
};

/* The CALLS, which are by loc, that are near enough to SITE to be tried. */
struct pk_calls pk_calls_near(const struct pk_alignment *alignment, uint32_t site,
                              struct pk_calls calls);
void pk_add_pair(struct pk_alignment *alignment, uint32_t site, const struct pk_call *call,
                 int32_t weight);
/* Pairs SITE with the calls to its callees, and with indirect calls. */
void pk_add_pairs_by_callee(struct pk_alignment *alignment, uint32_t site);

/* Cuts the pairs, which were added site by site, down to the best chain. */
void pk_align(struct pk_alignment *alignment);

#endif
