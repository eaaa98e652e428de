#include "sampleprof/show/stats.h"

static void count_body(struct pk_census *census, const struct pk_body *body)
{
    census->inlinees += body->inlinee_count;
    census->lines += body->line_count;
    census->targets += body->target_count;
    census->vtables += body->vtable_count;
    for (size_t i = 0; i < body->inlinee_count; i++)
        count_body(census, &body->inlinees[i]);
}

static void add_flag(struct pk_census *census, bool is_set, const char *word)
{
    if (is_set)
        census->flags[census->flag_count++] = word;
}

struct pk_census pk_census_of(const struct pk_profile *profile, const char *path,
                              const struct pk_file_facts *facts)
{
    struct pk_summary summary = pk_summary_of(profile);
    struct pk_census census = {
        .path = path,
        .format = pk_format_name(facts->encoding.format),
        .kind = profile->flags & PK_PROBES ? "probe-based" : "line-based",
        .bytes = facts->size,
        .functions = profile->functions.count,
        .symbols = pk_names_count(&profile->symbols),
        .samples = pk_profile_total(profile),
        .hot_threshold = pk_summary_threshold(&summary, PK_HOT_CUTOFF),
        .cold_threshold = pk_summary_threshold(&summary, PK_COLD_CUTOFF),
    };
    for (size_t i = 0; i < profile->functions.count; i++)
        count_body(&census, &profile->functions.items[i].body);
    add_flag(&census, profile->flags & PK_CONTEXTS, "contexts");
    add_flag(&census, profile->flags & PK_MD5, "md5");
    add_flag(&census, profile->flags & PK_HASHED_UNIQ, "uniq");
    add_flag(&census, profile->flags & PK_PARTIAL, "partial");
    add_flag(&census, profile->flags & PK_FS_DISCRIMINATORS, "fs-discriminators");
    add_flag(&census, profile->flags & PK_PREINLINED, "pre-inlined");
    add_flag(&census, census.vtables, "vtables");
    add_flag(&census, facts->encoding.compressed, "compressed");
    add_flag(&census, facts->encoding.split, "split");
    return census;
}
