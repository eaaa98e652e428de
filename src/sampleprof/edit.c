#include "sampleprof/edit.h"

#include "base/lines.h"
#include "load/names_from.h"
#include "sampleprof/model/summary.h"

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
        log, "%s removed %s of %s function%s and %.1f%% of samples", step,
        pk_grouped(functions).text, pk_grouped(before.functions).text, pk_plural(before.functions),
        pk_percent(pk_saturating_subtract(before.samples, after.samples), before.samples));
}

static struct pk_error *reduce_cold(struct pk_profile *profile, const struct pk_edits *edits,
                                    struct pk_log *log)
{
    if (!(profile->flags & PK_CONTEXTS)) {
        pk_log_warning(
            log, "the profile has no calling contexts, so no cold ones are merged or trimmed");
        return NULL;
    }
    struct pk_cold_options cold = {edits->merge_cold, edits->trim_cold, edits->cold_count,
                                   edits->cold_depth};
    if (cold.threshold == PK_UNSET) {
        struct pk_summary summary = pk_summary_of(profile);
        cold.threshold = pk_summary_threshold(&summary, edits->cold_cutoff);
    }
    struct pk_profile_size before = pk_profile_size_of(profile);
    pk_profile_reduce_cold_contexts(profile, &cold);
    pk_report_removal(profile, before, "reducing cold contexts", false, log);
    return pk_profile_resolve_checksums(profile, edits->checksum_policy, log);
}

/* The steps that change what a function is called, or which records are functions. */
static struct pk_error *reshape(struct pk_profile *profile, const struct pk_edits *edits,
                                struct pk_log *log)
{
    if (edits->names_from.count)
        PK_TRY(pk_restore_names(profile, &edits->names_from, log));
    else
        pk_profile_settle(profile);
    if (edits->remapping_file)
        PK_TRY(pk_profile_remap(profile, edits->remapping_file));
    PK_TRY(pk_profile_resolve_checksums(profile, edits->checksum_policy, log));
    if (edits->merge_cold || edits->trim_cold)
        PK_TRY(reduce_cold(profile, edits, log));
    if (edits->layout == PK_LAYOUT_UNCHANGED)
        return NULL;
    if (edits->layout == PK_LAYOUT_FLAT)
        pk_profile_flatten(profile);
    else
        pk_profile_nest(profile, edits->merged_bases);
    return pk_profile_resolve_checksums(profile, edits->checksum_policy, log);
}

/* Sharding comes last, so that the shards of an edited profile add up to it. */
static struct pk_error *select_functions(struct pk_profile *profile, const struct pk_edits *edits,
                                         struct pk_log *log)
{
    if (edits->filter) {
        struct pk_profile_size before = pk_profile_size_of(profile);
        PK_TRY(pk_profile_filter(profile, edits->filter, log));
        pk_report_removal(profile, before, "the patterns", false, log);
    }
    if (edits->drop_folded != PK_UNSET) {
        struct pk_profile_size before = pk_profile_size_of(profile);
        pk_profile_drop_icf_copies(profile, edits->drop_folded);
        pk_report_removal(profile, before, "--drop-folded", true, log);
    }
    if (edits->drop_indirect_targets) {
        uint64_t lines = pk_profile_drop_indirect_targets(profile);
        pk_log_verbose(log,
                       "--drop-indirect-targets removed the targets of %s line%s and no samples",
                       pk_grouped(lines).text, pk_plural(lines));
    }
    if (edits->keep_hottest != PK_UNSET) {
        struct pk_profile_size before = pk_profile_size_of(profile);
        pk_profile_keep_hottest(profile, edits->keep_hottest);
        pk_report_removal(profile, before, "--keep-hottest", false, log);
    }
    if (edits->shard.count) {
        struct pk_profile_size before = pk_profile_size_of(profile);
        pk_profile_keep_shard(profile, edits->shard);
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

struct pk_error *pk_profile_edit(struct pk_profile *profile, const struct pk_edits *edits,
                                 struct pk_log *log)
{
    if (edits->drop_symbol_list)
        pk_names_fini(&profile->symbols);
    if (edits->symbol_list)
        PK_TRY(pk_read_list_file(edits->symbol_list, add_symbol, &profile->symbols));
    if (edits->mark_partial)
        profile->flags |= PK_PARTIAL;
    PK_TRY(reshape(profile, edits, log));
    PK_TRY(select_functions(profile, edits, log));
    if (pk_profile_saturated(profile))
        pk_log_warning(log, "counter overflow: some counts have saturated at 2^64-1");
    return NULL;
}

/* These compare a function with the others, which must then be there. */
static bool ranks_functions(const struct pk_edits *edits)
{
    return edits->drop_folded != PK_UNSET || edits->keep_hottest != PK_UNSET;
}

bool pk_edits_can_skip(const struct pk_edits *edits)
{
    if (edits->remapping_file || edits->merge_cold || edits->trim_cold || edits->names_from.count ||
        edits->layout != PK_LAYOUT_UNCHANGED || edits->checksum_policy >= PK_REFUSE_CONFLICTS)
        return false;
    return edits->filter ? pk_filter_can_skip(edits->filter)
                         : edits->shard.count && !ranks_functions(edits);
}

/* A pattern must meet all its matches, in any shard, or it would be reported as matching nothing.
 */
bool pk_edits_may_keep(void *context, const struct pk_profile *profile, pk_context function)
{
    const struct pk_edits *edits = context;
    if (edits->filter)
        return pk_filter_may_keep(edits->filter, &profile->names, &profile->contexts, function,
                                  profile->flags & PK_CONTEXTS);
    return pk_shard_has(edits->shard, &profile->names,
                        pk_context_frame(&profile->contexts, function)->name);
}
