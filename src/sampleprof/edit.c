#include "sampleprof/edit.h"

#include "base/lines.h"
#include "sampleprof/model/summary.h"
#include "sampleprof/restore_names.h"

struct pk_profile_size pk_profile_size_of(const struct pk_profile *profile)
{
    return (struct pk_profile_size){profile->functions.count, pk_profile_total(profile)};
}

void pk_report_removal(const struct pk_profile *profile, struct pk_profile_size before,
                       const char *step, bool always, struct pk_log *log)
{
    struct pk_profile_size after = pk_profile_size_of(profile);
    uint64_t functions = pk_saturating_subtract(before.functions, after.functions);
    (always && functions ? pk_log_info : pk_log_verbose)(
        log, "%s removed %s of %s function%s and %.1f%% of the total", step,
        pk_grouped(functions).text, pk_grouped(before.functions).text, pk_plural(before.functions),
        pk_percent(pk_saturating_subtract(before.samples, after.samples), before.samples));
}

static uint64_t cold_threshold(const struct pk_profile *profile,
                               const struct pk_sampleprof_options *own)
{
    if (own->cold_count != PK_UNSET)
        return own->cold_count;
    struct pk_summary summary = pk_summary_of(profile);
    return pk_summary_threshold(&summary, pk_cold_cutoff(own));
}

static bool reduces_cold(const struct pk_profile *profile, const struct pk_sampleprof_options *own)
{
    return profile->flags & PK_CONTEXTS ? own->merge_cold_contexts || own->trim_cold_contexts
                                        : own->trim_cold_functions;
}

static struct pk_error *reduce_cold(struct pk_profile *profile, const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    bool has_contexts = profile->flags & PK_CONTEXTS;
    struct pk_cold_options cold = {.merge = has_contexts && own->merge_cold_contexts,
                                   .trim = !has_contexts || own->trim_cold_contexts,
                                   .spares_callees = own->spares_inlined_contexts,
                                   .threshold = cold_threshold(profile, own),
                                   .depth = own->cold_depth};
    struct pk_profile_size before = pk_profile_size_of(profile);
    pk_profile_reduce_cold_contexts(profile, &cold);
    pk_report_removal(profile, before,
                      has_contexts ? "reducing cold contexts" : "--trim-cold-profile", false,
                      options->log);
    return pk_profile_resolve_checksums(profile, pk_checksum_policy_of(options), options->log);
}

/* The steps that change what a function is called, or which records are functions. */
static struct pk_error *rename_and_regroup(struct pk_profile *profile,
                                           const struct pk_names *known_names,
                                           const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    if (known_names)
        pk_profile_restore_names(profile, known_names, options->log);
    else
        pk_profile_settle(profile);
    if (options->remapping_file)
        PK_TRY(pk_profile_remap(profile, options->remapping_file));
    PK_TRY(pk_profile_resolve_checksums(profile, pk_checksum_policy_of(options), options->log));
    if (reduces_cold(profile, own))
        PK_TRY(reduce_cold(profile, options));
    if (own->layout == PK_LAYOUT_UNCHANGED)
        return NULL;
    if (own->layout == PK_LAYOUT_FLAT)
        pk_profile_flatten(profile);
    else
        pk_profile_nest(profile, own->merged_bases);
    return pk_profile_resolve_checksums(profile, pk_checksum_policy_of(options), options->log);
}

static struct pk_error *scale_to(struct pk_profile *profile, uint64_t total, struct pk_log *log)
{
    if (!pk_profile_total(profile))
        return pk_fail("--scale-to cannot scale a profile whose totals are all 0");
    uint64_t line_counts = pk_summary_of_each_context(profile).total;
    uint64_t lost = pk_profile_scale_to(profile, total);
    if (lost)
        pk_log_info(
            log, "--scale-to rounded the coldest lines to 0; they held %.2g%% of the line counts",
            pk_percent(lost, line_counts));
    return NULL;
}

/* Sharding comes last, so that the shards of an edited profile add up to it. */
struct pk_error *pk_profile_select(struct pk_profile *profile, const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    struct pk_log *log = options->log;
    if (options->filter) {
        struct pk_profile_size before = pk_profile_size_of(profile);
        PK_TRY(pk_profile_filter(profile, options->filter, log));
        pk_report_removal(profile, before, "the patterns", false, log);
    }
    if (own->drop_icf_copies != PK_UNSET) {
        struct pk_profile_size before = pk_profile_size_of(profile);
        pk_profile_drop_icf_copies(profile, own->drop_icf_copies);
        pk_report_removal(profile, before, "--drop-folded", true, log);
    }
    if (own->drop_indirect_targets) {
        uint64_t lines = pk_profile_drop_indirect_targets(profile);
        pk_log_verbose(log,
                       "--drop-indirect-targets removed the targets of %s line%s and no counts",
                       pk_grouped(lines).text, pk_plural(lines));
    }
    if (own->keep_hottest != PK_UNSET) {
        struct pk_profile_size before = pk_profile_size_of(profile);
        pk_profile_keep_hottest(profile, own->keep_hottest);
        pk_report_removal(profile, before, "--keep-hottest", false, log);
    }
    if (own->scale_to != PK_UNSET && profile->functions.count)
        PK_TRY(scale_to(profile, own->scale_to, log));
    if (own->drop_empty_inlinees) {
        uint64_t inlinees = pk_profile_drop_empty_inlinees(profile);
        pk_log_verbose(log, "--drop-empty-inlinees removed %s inlinee%s and no counts",
                       pk_grouped(inlinees).text, pk_plural(inlinees));
    }
    if (own->shard.count) {
        struct pk_profile_size before = pk_profile_size_of(profile);
        pk_profile_keep_shard(profile, own->shard);
        pk_report_removal(profile, before, "--shard", false, log);
    }
    return NULL;
}

static struct pk_error *add_symbol(void *symbols, struct pk_text line)
{
    if (line.length > PK_MAX_NAME_BYTES)
        return pk_fail(PK_NAME_TOO_LONG);
    pk_names_intern_verbatim(symbols, line);
    return NULL;
}

/* Whether rename_and_regroup has more to do than to settle the profile. */
static bool regroups(const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    return options->names_from.count || options->remapping_file || own->merge_cold_contexts ||
           own->trim_cold_contexts || own->trim_cold_functions ||
           own->layout != PK_LAYOUT_UNCHANGED;
}

static bool weighs_functions(const struct pk_sampleprof_options *own)
{
    return own->drop_icf_copies != PK_UNSET || own->keep_hottest != PK_UNSET ||
           own->scale_to != PK_UNSET;
}

bool pk_edit_needs_trees(const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    return regroups(options) || weighs_functions(own) || own->shard.count ||
           own->drop_indirect_targets || own->drop_empty_inlinees;
}

struct pk_error *pk_profile_reshape(struct pk_profile *profile, const struct pk_names *known_names,
                                    const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    if (own->drop_symbol_list)
        pk_names_fini(&profile->symbols);
    if (own->symbol_list)
        PK_TRY(pk_read_list_file(own->symbol_list, add_symbol, &profile->symbols));
    if (own->mark_partial)
        profile->flags |= PK_PARTIAL;
    /* Saturation is reported before writing, and so must have happened by then. */
    if (pk_edit_needs_trees(options) || pk_profile_may_yet_saturate(profile))
        pk_profile_unpack(profile);
    return rename_and_regroup(profile, known_names, options);
}

unsigned pk_edit_needs_met(const struct pk_profile *profile,
                           const struct pk_sampleprof_options *own)
{
    const struct {
        enum pk_need need;
        bool is_met;
    } needs[] = {
        {PK_NEEDS_CONTEXTS, profile->flags & PK_CONTEXTS},
        {PK_NEEDS_NO_CONTEXTS, !(profile->flags & PK_CONTEXTS)},
        {PK_NEEDS_PROBES | PK_NEEDS_CHECKSUMS, profile->flags & PK_PROBES},
        {PK_NEEDS_MD5_NAMES, profile->names.hash_count},
        {PK_NEEDS_FS_DISCRIMINATORS, profile->flags & PK_FS_DISCRIMINATORS},
        {PK_NEEDS_FS_PASS, own->fs_pass != PK_FS_PASS_LAST},
        {PK_NEEDS_NESTING, own->layout == PK_LAYOUT_NEST},
        {PK_NEEDS_COLD_MERGING, own->merge_cold_contexts},
        {PK_NEEDS_COLD_THRESHOLD, reduces_cold(profile, own)},
        {PK_NEEDS_NO_COLD_COUNT, own->cold_count == PK_UNSET},
    };
    unsigned met = 0;
    for (size_t i = 0; i < PK_COUNT(needs); i++)
        met |= needs[i].is_met ? needs[i].need : 0U;
    return met;
}

/* Whether a step before the patterns, or normalising, depends on functions that they remove. */
static bool needs_every_function(const struct pk_options *options)
{
    return options->normalize || options->measures_whole || regroups(options) ||
           pk_checksum_policy_of(options) >= PK_REFUSE_CONFLICTS;
}

static bool filter_may_keep(void *filter, const struct pk_profile *profile, pk_context function)
{
    return pk_filter_may_keep(filter, &profile->names, &profile->contexts, function,
                              profile->flags & PK_CONTEXTS);
}

static bool shard_has(void *shard, const struct pk_profile *profile, pk_context function)
{
    return pk_shard_has(*(const struct pk_shard *)shard, &profile->names,
                        pk_context_frame(&profile->contexts, function)->name);
}

struct pk_read_options pk_edit_read_options(const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    struct pk_read_options skipping = {.keeps_totals = options->log && options->log->verbose};
    if (needs_every_function(options))
        return skipping;
    /* Patterns, rankings and scaling come before sharding, and must see the functions of every
     * shard. */
    if (options->filter && pk_filter_can_skip(options->filter)) {
        skipping.wanted = filter_may_keep;
        skipping.wanted_context = options->filter;
    } else if (!options->filter && own->shard.count && !weighs_functions(own)) {
        skipping.wanted = shard_has;
        skipping.wanted_context = (void *)&own->shard;
    }
    return skipping;
}
