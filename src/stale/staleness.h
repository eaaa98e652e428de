/* Sums a matching into figures. A sample may count in several figures, but in each only once. */
#ifndef PK_STALE_STALENESS_H
#define PK_STALE_STALENESS_H

#include "stale/matching.h"

enum pk_finding {
    PK_MISSING_FUNCTIONS,
    PK_RENAMED_FUNCTIONS,
    PK_CHANGED_CHECKSUMS,
    PK_OUTDATED_CHECKSUMS, /* the changed ones that matching does not make up for */
    PK_UNCHECKED_FUNCTIONS,
    PK_MISMATCHED_SITES,
    PK_LOST_SITES, /* the mismatched ones that matching does not recover */
    PK_UNCHECKED_SITES,
    PK_MOVED_LINES,
    PK_DROPPED_LINES,
    PK_FINDING_COUNT
};

struct pk_figure {
    uint64_t count, samples;
};

/* A sample that is stale in nested functions counts for the outermost of them. */
struct pk_stale_function {
    const struct pk_flat_function *flat;
    uint64_t samples; /* of all its copies, with their inlinees */
    uint64_t stale_before, stale_after;
    uint64_t counts[PK_FINDING_COUNT];
};

struct pk_staleness {
    const struct pk_matching *matching;
    uint64_t samples, stale_before, stale_after;
    uint64_t site_count;
    struct pk_figure figures[PK_FINDING_COUNT];
    /* Those that have a finding, the worst first. */
    PK_VECTOR(struct pk_stale_function) functions;
};

void pk_staleness_measure(struct pk_staleness *staleness, const struct pk_matching *matching);
void pk_staleness_fini(struct pk_staleness *staleness);

/* What matching takes off the figure BEFORE to leave the figure AFTER. */
static inline struct pk_figure pk_recovered(const struct pk_staleness *staleness,
                                            enum pk_finding before, enum pk_finding after)
{
    const struct pk_figure *figures = staleness->figures;
    return (struct pk_figure){figures[before].count - figures[after].count,
                              figures[before].samples - figures[after].samples};
}

/*
 * A record's total can be less than the sum of its inlinees and lines. So the total is a budget,
 * from which the inlinees and then the lines take their samples until it is spent.
 */
static inline uint64_t pk_take_samples(uint64_t *budget, uint64_t wanted)
{
    wanted = PK_MIN(wanted, *budget);
    *budget -= wanted;
    return wanted;
}

/* Rewrites PROFILE, which MATCHING is of, and settles it. MATCHING then no longer describes it. */
void pk_profile_repair(struct pk_profile *profile, const struct pk_matching *matching);

#endif
