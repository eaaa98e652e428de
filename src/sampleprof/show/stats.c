#include "sampleprof/show/stats.h"

struct pk_profile_stats pk_profile_stats_of(const struct pk_profile *profile)
{
    struct pk_sample_census census = {0};
    struct pk_summary summary = pk_summary_with_census(profile, &census);
    return (struct pk_profile_stats){
        .functions = profile->functions.count,
        .census = census,
        .total = pk_profile_total(profile),
        .line_counts = summary.total,
        .hot_threshold = pk_summary_threshold(&summary, PK_HOT_CUTOFF),
        .cold_threshold = pk_summary_threshold(&summary, PK_COLD_CUTOFF),
    };
}
