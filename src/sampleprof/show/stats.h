/* The figures that describe a profile as a whole. */
#ifndef PK_SAMPLEPROF_SHOW_STATS_H
#define PK_SAMPLEPROF_SHOW_STATS_H

#include "sampleprof/model/summary.h"

struct pk_profile_stats {
    uint64_t functions;
    struct pk_sample_census census;
    /* The two measures of a profile. The first is larger where a line has several instructions. */
    uint64_t total, line_counts;
    uint64_t hot_threshold, cold_threshold;
};

struct pk_profile_stats pk_profile_stats_of(const struct pk_profile *profile);

#endif
