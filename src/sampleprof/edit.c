#include "sampleprof/edit.h"

#include "sampleprof/model/summary.h"
#include "sampleprof/model/usage.h"

struct pk_removal pk_removal_begin(const struct pk_profile *profile, enum pk_loss_kind kind,
                                   const char *cause)
{
    return (struct pk_removal){{kind, .is_asked = true, .is_expected = kind != PK_LOSS_TRIMMING,
                                .unit = profile->flags & PK_CONTEXTS ? "context" : "function",
                                .all_records = profile->functions.count, .cause = cause},
                               pk_profile_total(profile)};
}

/* A step other than trimming is always noted, since it can change much that these figures miss. */
static void note_removal(struct pk_removal removal, uint64_t records,
                         const struct pk_profile *profile, struct pk_ledger *ledger)
{
    removal.loss.records = records;
    uint64_t total = pk_profile_total(profile);
    if (records || total != removal.total_before || removal.loss.kind != PK_LOSS_TRIMMING)
        pk_note_loss(ledger, pk_loss_between(removal.loss, removal.total_before, total));
}

void pk_removal_end(struct pk_removal removal, const struct pk_profile *profile,
                    struct pk_ledger *ledger)
{
    note_removal(removal,
                 pk_saturating_subtract(removal.loss.all_records, profile->functions.count),
                 profile, ledger);
}

/* For a step that leaves the totals alone. */
static void note_trimmed(struct pk_ledger *ledger, const char *cause, uint64_t count,
                         const char *unit)
{
    if (count)
        pk_note_loss(ledger, (struct pk_loss){PK_LOSS_TRIMMING, .is_asked = true, .unit = unit,
                                              .records = count, .cause = cause});
}

/* Leaves the profile settled, and no longer an MD5 profile if KNOWN has every name. */
static void restore_names(struct pk_profile *profile, const struct pk_names *known,
                          struct pk_log *log)
{
    pk_names_add_spellings(&profile->names, known);
    pk_profile_settle(profile); /* which joins each hash to its name */

    struct pk_profile_usage usage = pk_profile_usage_of(profile);
    uint64_t used = 0, unknown = 0;
    for (pk_name name = 0; name < pk_names_count(&profile->names); name++) {
        used += usage.roles[name] != 0;
        unknown += usage.roles[name] && pk_name_is_hash(&profile->names, name);
    }
    pk_profile_usage_fini(&usage);
    if (unknown) {
        pk_log_warning(
            log, "--names-from: %s of %s names stay unknown, so the profile keeps its MD5 names",
            pk_grouped(unknown).text, pk_grouped(used).text);
    } else {
        pk_log_verbose(log, "--names-from: all %s names are known", pk_grouped(used).text);
        profile->flags &= ~(unsigned)(PK_MD5 | PK_HASHED_UNIQ);
    }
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

static void reduce_cold(struct pk_profile *profile, const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    bool has_contexts = profile->flags & PK_CONTEXTS;
    struct pk_cold_options cold = {.merge = has_contexts && own->merge_cold_contexts,
                                   .trim = !has_contexts || own->trim_cold_contexts,
                                   .spares_callees = own->spares_inlined_contexts,
                                   .threshold = cold_threshold(profile, own),
                                   .depth = own->cold_depth};
    struct pk_removal trimming = pk_removal_begin(
        profile, PK_LOSS_TRIMMING, has_contexts ? "trimming cold contexts" : "--trim-cold-profile");
    struct pk_cold_result result = pk_profile_reduce_cold_contexts(profile, &cold);
    if (cold.merge)
        pk_note_loss(
            options->ledger,
            (struct pk_loss){PK_LOSS_CALLERS, .is_asked = true, .is_expected = !result.cut,
                             .unit = "context", .records = result.cut,
                             .all_records = trimming.loss.all_records,
                             .percent = pk_percent(result.cut_total, trimming.total_before)});
    note_removal(trimming, result.trimmed, profile, options->ledger);
}

static void convert_nesting(struct pk_profile *profile, const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    struct pk_removal removal = pk_removal_begin(profile, PK_LOSS_NESTING,
                                                 own->nesting == PK_FLATTENED ? "flat" : "nested");
    if (own->nesting == PK_FLATTENED)
        pk_profile_flatten(profile);
    else if (profile->flags & PK_CONTEXTS)
        pk_profile_nest(profile, own->merged_bases);
    else
        return;
    pk_removal_end(removal, profile, options->ledger);
}

/* The steps that change which records are functions. CONFLICTS gets those of the last. */
static void regroup(struct pk_profile *profile, struct pk_conflicts *conflicts,
                    const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    if (reduces_cold(profile, own)) {
        pk_profile_end_conflicts(profile, options->checksum_policy, options->ledger);
        reduce_cold(profile, options);
    }
    if (own->nesting != PK_NESTING_UNCHANGED) {
        pk_profile_end_conflicts(profile, options->checksum_policy, options->ledger);
        convert_nesting(profile, options);
    }
    pk_profile_resolve_checksums(profile, options->checksum_policy, conflicts);
}

/* The steps that change every body share one pass. */
static struct pk_error *edit_bodies(struct pk_profile *profile, const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    struct pk_removal scaled = pk_removal_begin(profile, PK_LOSS_SCALING, "--scale-to");
    bool scales = own->scale_to != PK_UNSET && profile->functions.count;
    if (scales && !scaled.total_before)
        return pk_fail("--scale-to cannot scale a profile whose totals are all 0");
    struct pk_scaling scaling =
        scales ? pk_scaling_to(profile, own->scale_to) : (struct pk_scaling){0};
    _Atomic uint64_t targets = 0, inlinees = 0;

    PK_VECTOR(struct pk_edit) edits = {0};
    if (own->drop_indirect_targets)
        *pk_vector_add(&edits) = (struct pk_edit){pk_drop_indirect_targets, (void *)&targets};
    if (scales)
        *pk_vector_add(&edits) = (struct pk_edit){pk_scale_function, &scaling};
    if (own->drop_empty_inlinees)
        *pk_vector_add(&edits) = (struct pk_edit){pk_drop_empty_inlinees, (void *)&inlinees};
    pk_profile_edit(profile, edits.items, edits.count);
    pk_vector_fini(&edits);

    note_trimmed(options->ledger, "--drop-indirect-targets", targets, "call target");
    if (scales) {
        struct pk_rounding rounding = pk_scaling_finish(&scaling);
        pk_profile_sort(profile);
        pk_removal_end(scaled, profile, options->ledger);
        pk_note_rounding(options->ledger, &rounding, "--scale-to");
    }
    note_trimmed(options->ledger, "--drop-empty-inlinees", inlinees, "inlinee");
    return NULL;
}

/* The input's own summary, if it is still true of the counts, since that is what compilers saw. */
static struct pk_summary summary_to_keep(const struct pk_sampleprof *sum,
                                         const struct pk_sampleprof_options *own)
{
    bool is_current = sum->info.has_summary && sum->info.summary.cutoff_count &&
                      own->nesting == PK_NESTING_UNCHANGED && own->fs_pass == PK_FS_PASS_LAST;
    return is_current ? sum->info.summary : pk_summary_of(&sum->profile);
}

/* CONFLICTS are those of the last step that changed which records are functions. */
static struct pk_error *apply_patterns(struct pk_profile *profile, struct pk_conflicts *conflicts,
                                       const struct pk_options *options)
{
    struct pk_removal removal = pk_removal_begin(profile, PK_LOSS_PATTERNS, NULL);
    PK_TRY(pk_profile_filter(profile, NULL, options->filter));
    pk_removal_end(removal, profile, options->writes_profile ? options->ledger : NULL);
    if (!pk_filter_has(options->filter, PK_OUTLINING))
        return NULL;
    pk_note_conflicts(options->ledger, conflicts, profile, options->checksum_policy);
    PK_TRY(pk_profile_outline(profile, options->filter));
    pk_profile_resolve_checksums(profile, options->checksum_policy, conflicts);
    return NULL;
}

/* Sharding comes last, so that the shards of an edited profile add up to it. */
static struct pk_error *select_records(struct pk_profile *profile, const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    struct pk_ledger *ledger = options->ledger;
    if (own->drop_icf_copies != PK_UNSET) {
        struct pk_removal removal = pk_removal_begin(profile, PK_LOSS_TRIMMING, "--drop-folded");
        pk_profile_drop_icf_copies(profile, own->drop_icf_copies);
        pk_removal_end(removal, profile, ledger);
    }
    if (own->keep_hottest != PK_UNSET) {
        struct pk_removal removal = pk_removal_begin(profile, PK_LOSS_TRIMMING, "--keep-hottest");
        pk_profile_keep_hottest(profile, own->keep_hottest);
        pk_removal_end(removal, profile, ledger);
    }
    PK_TRY(edit_bodies(profile, options));
    if (own->shard.count) {
        struct pk_removal removal = pk_removal_begin(profile, PK_LOSS_SHARD, NULL);
        pk_profile_keep_shard(profile, own->shard);
        pk_removal_end(removal, profile, ledger);
    }
    return NULL;
}

/* With the base field alone, a discriminator means the same in both. */
static void note_fs_mix(const struct pk_sampleprof *sum, const struct pk_options *options)
{
    const struct pk_input_tally *with = &sum->with_fs, *without = &sum->without_fs;
    if (with->count && without->count && options->sampleprof->fs_pass != PK_FS_BASE)
        pk_note_loss(
            options->ledger,
            (struct pk_loss){PK_LOSS_FS_MIX, .unit = "input", .records = without->count,
                             .all_records = with->count + without->count,
                             .percent = pk_percent(without->total,
                                                   pk_saturating_add(with->total, without->total)),
                             .file = without->first, .cause = with->first});
}

static struct pk_error *set_symbols_and_flags(struct pk_profile *profile,
                                              const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    if (own->drop_symbol_list) {
        note_trimmed(options->ledger, "--drop-profile-symbol-list",
                     pk_names_count(&profile->symbols), "symbol");
        pk_names_fini(&profile->symbols);
    }
    if (own->mark_partial)
        profile->flags |= PK_PARTIAL;
    return own->symbol_list ? pk_read_symbol_list(profile, own->symbol_list) : NULL;
}

static struct pk_error *keep_fitting(struct pk_profile *profile, const struct pk_options *options)
{
    if (!(profile->flags & PK_PROBES)) {
        pk_log_warning(options->log,
                       "--for-binary keeps every record of a profile that has no pseudo probes");
        return NULL;
    }
    struct pk_removal removal = pk_removal_begin(profile, PK_LOSS_TRIMMING, "--for-binary");
    PK_TRY(pk_profile_keep_fitting(profile, &options->for_binaries));
    pk_removal_end(removal, profile, options->ledger);
    return NULL;
}

struct pk_error *pk_sampleprof_edit(struct pk_sampleprof *sum, const struct pk_names *known_names,
                                    const struct pk_options *options)
{
    struct pk_profile *profile = &sum->profile;
    if (options->keeps_summary && options->sampleprof->scale_to != PK_UNSET)
        return pk_usage_error("--keep-summary and --scale-to exclude each other, since the old "
                              "thresholds would not fit the new counts; scale in an earlier run");
    note_fs_mix(sum, options);
    PK_TRY(set_symbols_and_flags(profile, options));
    if (known_names)
        restore_names(profile, known_names, options->log);
    else
        pk_profile_settle(profile);
    size_t joined = pk_profile_settle_origins(profile, options->partial_merge);
    if (joined)
        pk_note_loss(options->ledger,
                     (struct pk_loss){PK_LOSS_SOURCE_FILES, .unit = "function", .records = joined,
                                      .cause =
                                          "static functions of one name are added together, since "
                                          "an input has that name without a source file"});
    if (options->writes_profile)
        pk_list_mentions(&sum->mentions, profile);
    if (options->remapping_file)
        PK_TRY(pk_profile_remap(profile, options->remapping_file));
    if (options->for_binaries.count)
        PK_TRY(keep_fitting(profile, options));

    struct pk_conflicts conflicts = {0};
    regroup(profile, &conflicts, options);
    if (options->measures_whole && options->filter)
        sum->whole = pk_profile_stats_of(profile);
    if (options->keeps_summary)
        sum->kept_summary = summary_to_keep(sum, options->sampleprof);
    struct pk_error *error = options->filter ? apply_patterns(profile, &conflicts, options) : NULL;
    if (!error)
        error = select_records(profile, options);
    pk_note_conflicts(options->ledger, &conflicts, profile, options->checksum_policy);
    if (pk_profile_saturates(profile))
        pk_note_loss(options->ledger, (struct pk_loss){PK_LOSS_SATURATION, .cause = "2^64-1"});
    return error;
}

unsigned pk_edit_needs_met(const struct pk_profile *profile,
                           const struct pk_sampleprof_options *own)
{
    const struct {
        enum pk_need need;
        bool is_met;
    } needs[] = {
        {PK_NEEDS_CONTEXTS | PK_NEEDS_OUTER_FRAMES, profile->flags & PK_CONTEXTS},
        {PK_NEEDS_NO_CONTEXTS, !(profile->flags & PK_CONTEXTS)},
        {PK_NEEDS_PROBES | PK_NEEDS_CHECKSUMS, profile->flags & PK_PROBES},
        {PK_NEEDS_MD5_NAMES, profile->names.hash_count},
        {PK_NEEDS_FS_DISCRIMINATORS, profile->flags & PK_FS_DISCRIMINATORS},
        {PK_NEEDS_FS_PASS, own->fs_pass != PK_FS_PASS_LAST},
        {PK_NEEDS_NESTING, own->nesting == PK_NESTED},
        {PK_NEEDS_COLD_MERGING, own->merge_cold_contexts},
        {PK_NEEDS_COLD_THRESHOLD, reduces_cold(profile, own)},
        {PK_NEEDS_NO_COLD_COUNT, own->cold_count == PK_UNSET},
    };
    unsigned met = 0;
    for (size_t i = 0; i < PK_COUNT(needs); i++)
        met |= needs[i].is_met ? needs[i].need : 0U;
    return met;
}
