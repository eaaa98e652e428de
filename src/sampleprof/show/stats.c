#include "sampleprof/show/stats.h"

#include "sampleprof/model/summary.h"

static void count_body(struct pk_profile_stats *stats, const struct pk_body *body)
{
    pk_body_prefetch(body);
    stats->inlinees += body->inlinee_count;
    stats->lines += body->line_count;
    stats->targets += body->target_count;
    stats->vtables += body->vtable_count;
    for (size_t i = 0; i < body->inlinee_count; i++)
        count_body(stats, &body->inlinees[i]);
}

struct pk_profile_stats pk_profile_stats_of(const struct pk_profile *profile)
{
    struct pk_summary summary = pk_summary_of(profile);
    struct pk_profile_stats stats = {
        .functions = profile->functions.count,
        .total = pk_profile_total(profile),
        .line_counts = summary.total,
        .hot_threshold = pk_summary_threshold(&summary, PK_HOT_CUTOFF),
        .cold_threshold = pk_summary_threshold(&summary, PK_COLD_CUTOFF),
    };
    for (size_t i = 0; i < profile->functions.count; i++)
        count_body(&stats, &profile->functions.items[i].body);
    return stats;
}
