/* The branches that the use of a macro brings into a function, as lcov and JSON list them. */
#ifndef PK_COVERAGE_BRANCHES_H
#define PK_COVERAGE_BRANCHES_H

#include "coverage/mapping.h"

typedef PK_VECTOR(const struct pk_cov_region *) pk_cov_regions;

/* Appends the live branches of the part ID, after those of the parts that it expands. */
static inline void pk_cov_list_branches(pk_cov_regions *branches,
                                        const struct pk_cov_mapping *mapping, uint32_t id)
{
    PK_COV_EACH_REGION (region, mapping, &mapping->parts[id])
        if (region->kind == PK_COV_EXPANSION)
            pk_cov_list_branches(branches, mapping, region->expanded_id);
    PK_COV_EACH_REGION (region, mapping, &mapping->parts[id])
        if (pk_cov_is_live_branch(region))
            *pk_vector_add(branches) = region;
}

#endif
