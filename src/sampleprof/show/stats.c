#include "sampleprof/show/stats.h"

static void count_body(struct pk_profile_stats *stats, const struct pk_body *body)
{
    stats->inlinees += body->inlinee_count;
    stats->lines += body->line_count;
    stats->targets += body->target_count;
    stats->vtables += body->vtable_count;
    for (size_t i = 0; i < body->inlinee_count; i++)
        count_body(stats, &body->inlinees[i]);
}

static void add_flag(struct pk_profile_stats *stats, bool is_set, const char *word)
{
    if (is_set)
        stats->flags[stats->flag_count++] = word;
}

struct pk_profile_stats pk_profile_stats_of(const struct pk_profile *profile, const char *path,
                                            const struct pk_file_info *info)
{
    struct pk_summary summary = pk_summary_of(profile);
    struct pk_profile_stats stats = {
        .path = path,
        .format = pk_format_name(info->encoding.format),
        .kind = profile->flags & PK_PROBES ? "probe-based" : "line-based",
        .bytes = info->size,
        .functions = profile->functions.count,
        .symbols = pk_names_count(&profile->symbols),
        .samples = pk_profile_total(profile),
        .hot_threshold = pk_summary_threshold(&summary, PK_HOT_CUTOFF),
        .cold_threshold = pk_summary_threshold(&summary, PK_COLD_CUTOFF),
    };
    for (size_t i = 0; i < profile->functions.count; i++)
        count_body(&stats, &profile->functions.items[i].body);
    add_flag(&stats, profile->flags & PK_CONTEXTS, "contexts");
    add_flag(&stats, profile->flags & PK_MD5, "md5");
    add_flag(&stats, profile->flags & PK_HASHED_UNIQ, "uniq");
    add_flag(&stats, profile->flags & PK_PARTIAL, "partial");
    add_flag(&stats, profile->flags & PK_FS_DISCRIMINATORS, "fs-discriminators");
    add_flag(&stats, profile->flags & PK_PREINLINED, "pre-inlined");
    add_flag(&stats, stats.vtables, "vtables");
    add_flag(&stats, info->encoding.compressed, "compressed");
    add_flag(&stats, info->encoding.split, "split");
    return stats;
}
