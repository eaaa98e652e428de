#include "instrprof/edit.h"

#include "instrprof/formats/indexed.h"
#include "instrprof/raw/builds.h"
#include "instrprof/transform/transform.h"

struct pk_trace_limits pk_trace_limits_of(const struct pk_options *options)
{
    bool keeps_all =
        options->partial_merge || options->measures_whole || pk_keeps_file_order(options);
    return keeps_all ? PK_NO_TRACE_LIMITS : options->instrprof->trace_limits;
}

bool pk_keeps_file_order(const struct pk_options *options)
{
    return options->llvm_report || options->instrprof->keeps_file_order;
}

static const char *path_at(const struct pk_instrprof *sum, uint32_t position)
{
    const char *path = position < sum->paths.count ? sum->paths.items[position] : NULL;
    return path ? path : sum->model_path;
}

struct conflicts {
    uint64_t whole; /* the total before any record is dropped */
    pk_shape_conflicts list;
};

/* In llvm-profdata's words, which build scripts search for. */
static const char *describe_mismatch(enum pk_record_part part)
{
    return part == PK_COUNTERS_PART
               ? "function basic block count change detected (counter mismatch)"
           : part == PK_BITMAP_PART
               ? "function bitmap size change detected (bitmap size mismatch)"
               : "function value site count change detected (counter mismatch)";
}

/* A conflict harms nothing if what lost is empty, or if the patterns have removed its function. */
static void note_conflicts(struct pk_instrprof *sum, struct conflicts *conflicts,
                           const struct pk_options *options)
{
    for (size_t i = 0; i < conflicts->list.count; i++) {
        const struct pk_shape_conflict *conflict = &conflicts->list.items[i];
        const struct pk_instr_record *loser = &conflict->loser;
        bool is_kept = pk_instr_find_name(&sum->profile, pk_instr_name(loser)) != PK_NONE;
        bool is_whole = conflict->part == PK_COUNTERS_PART;
        bool is_empty =
            is_whole ? !pk_instr_record_ran(loser) : !pk_part_weight(loser, conflict->part);
        uint64_t total = is_whole ? pk_counter_sum(loser) : 0;
        struct pk_loss loss = {PK_LOSS_SHAPES,
                               .is_asked = conflict->is_by_build ||
                                           options->checksum_policy != PK_UNCHOSEN_CHECKSUM,
                               .is_expected = !is_kept || is_empty,
                               .unit = is_whole                           ? NULL
                                       : conflict->part == PK_BITMAP_PART ? "bitmap"
                                                                          : "value profile",
                               .records = 1,
                               .total = total,
                               .percent = pk_percent(total, conflicts->whole),
                               .file = path_at(sum, pk_position_of(loser->precedence)),
                               .example = pk_instr_name(loser)};
        pk_note_loss_of(options->ledger, loss, "%s with %s", describe_mismatch(conflict->part),
                        path_at(sum, pk_position_of(conflict->winner.precedence)));
    }
    pk_vector_fini(&conflicts->list);
}

static void note_overflows(const struct pk_instrprof *sum, struct pk_ledger *ledger)
{
    for (size_t i = 0; sum->profile.may_have_overflows && i < sum->profile.records.count; i++) {
        const struct pk_instr_record *record = &sum->profile.records.items[i];
        if (record->overflowed_in)
            pk_note_loss(ledger,
                         (struct pk_loss){PK_LOSS_SATURATION, .unit = "function", .records = 1,
                                          .file = path_at(sum, record->overflowed_in - 1),
                                          .example = pk_instr_name(record), .cause = "2^64-3"});
    }
}

/* If HAS is set, counts the input at PATH in LOSS, which names the first such input. */
static void count_input(struct pk_loss *loss, const char *path, bool has)
{
    if (has && !loss->records++)
        loss->file = path;
}

static void note_flawed_inputs(const struct pk_instrprof *sum, const struct pk_options *options)
{
    enum { VALUES, BITMAPS, COUNTS, ZEROS };
    struct pk_loss gaps[] = {
        [VALUES] = {.kind = PK_LOSS_MISSING_VALUES},
        [BITMAPS] = {PK_LOSS_BITMAPS,
                     .cause = "its MC/DC bitmaps are dropped, since no record says whose they are",
                     .remedy = "build with clang 23, or without -profile-correlate=debug-info"},
        [COUNTS] = {.kind = PK_LOSS_MISSING_RECORDS},
        [ZEROS] = {.kind = PK_LOSS_IDLE_RECORDS}};
    for (size_t i = 0; i < sum->flawed_inputs.count; i++) {
        const struct pk_flawed_input *input = &sum->flawed_inputs.items[i];
        if (input->is_empty)
            pk_note_loss(options->ledger,
                         (struct pk_loss){PK_LOSS_EMPTY_INPUT, .is_asked = options->allow_empty,
                                          .is_expected = options->allow_empty, .unit = "input",
                                          .records = 1, .file = input->path});
        if (input->gaps.wild_records)
            pk_note_loss(options->ledger, (struct pk_loss){PK_LOSS_BAD_RECORDS, .is_asked = true,
                                                           .records = input->gaps.wild_records,
                                                           .file = input->path});
        bool ran = input->gaps.has_unclaimed_counts;
        count_input(&gaps[VALUES], input->path, input->gaps.lacks_values);
        count_input(&gaps[BITMAPS], input->path, input->gaps.lacks_bitmaps);
        count_input(&gaps[ran ? COUNTS : ZEROS], input->path, input->gaps.unclaimed_counters);
    }
    for (struct pk_loss *loss = gaps; loss < gaps + PK_COUNT(gaps); loss++) {
        loss->unit = "input";
        if (loss->records)
            pk_note_loss(options->ledger, *loss);
    }
}

/* What the inputs lacked, and what their weights did to them. */
static void note_inputs(const struct pk_instrprof *sum, const struct pk_options *options)
{
    struct pk_ledger *ledger = options->ledger;
    note_flawed_inputs(sum, options);
    uint32_t flags = sum->profile.flags;
    if (sum->has_fractions && sum->profile.records.count &&
        (!(flags & PK_IR_LEVEL) || flags & PK_BYTE_COUNTERS))
        pk_note_loss(
            ledger, (struct pk_loss){PK_LOSS_COVERAGE_WEIGHTS,
                                     .records = sum->profile.records.count, .file = sum->model_path,
                                     .cause = flags & PK_BYTE_COUNTERS ? "one-byte" : "front-end"});
}

static void settle_traces(struct pk_temporal_traces *traces, const struct pk_options *options)
{
    pk_traces_settle(traces, pk_trace_limits_of(options));
    struct pk_loss loss = {PK_LOSS_TRACES, .is_asked = true, .unit = "trace",
                           .all_records = traces->taken};
    if ((loss.records = traces->taken - traces->kept.count))
        pk_note_loss_of(options->ledger, loss,
                        "--temporal-profile-trace-reservoir-size leaves some out");
    if ((loss.records = traces->shortened))
        pk_note_loss_of(options->ledger, loss,
                        "--temporal-profile-max-trace-length cuts some short");
    loss.is_expected = true;
    if (options->partial_merge && (loss.records = traces->sampled))
        pk_note_loss_of(options->ledger, loss, "a sum does not say which traces stand for several");
}

static size_t count_names(const struct pk_instr_profile *profile)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->records.count; i = pk_end_of_name(profile, i))
        count++;
    return count;
}

static struct pk_error *apply_patterns(struct pk_instrprof *sum, const struct pk_options *options)
{
    struct pk_instr_profile *profile = &sum->profile;
    if (options->measures_whole)
        sum->whole = pk_instr_stats_of(profile);
    uint64_t total = pk_instr_total(profile);
    size_t names = count_names(profile);
    PK_TRY(pk_instr_filter(profile, total, options->filter));
    if (!options->writes_profile)
        return NULL;
    struct pk_loss loss = {PK_LOSS_PATTERNS,
                           .is_asked = true,
                           .is_expected = true,
                           .unit = "function",
                           .records = names - count_names(profile),
                           .all_records = names};
    pk_note_loss(options->ledger, pk_loss_between(loss, total, pk_instr_total(profile)));
    return NULL;
}

/* For an option that names what it removes, none of which has counts. */
static void note_trimmed(struct pk_ledger *ledger, const char *cause, uint64_t count,
                         const char *unit)
{
    if (count)
        pk_note_loss(ledger,
                     (struct pk_loss){PK_LOSS_TRIMMING, .is_asked = true, .is_expected = true,
                                      .unit = unit, .records = count, .cause = cause});
}

static struct pk_error *keep_fitting(struct pk_instr_profile *profile, pk_build_shapes *builds,
                                     const struct pk_options *options)
{
    for (size_t i = 0; i < options->for_binaries.count; i++)
        PK_TRY(pk_read_build_shapes(builds, options->for_binaries.items[i], profile->flags));
    struct pk_loss loss = {PK_LOSS_TRIMMING, .is_asked = true,
                           .all_records = profile->records.count, .cause = "--for-binary"};
    uint64_t total = pk_instr_total(profile);
    pk_instr_keep_fitting(profile, builds);
    if ((loss.records = loss.all_records - profile->records.count))
        pk_note_loss(options->ledger, pk_loss_between(loss, total, pk_instr_total(profile)));
    return NULL;
}

static struct pk_error *settle(struct pk_instrprof *sum, struct conflicts *conflicts,
                               const struct pk_options *options)
{
    struct pk_instr_profile *profile = &sum->profile;
    if (options->remapping_file)
        PK_TRY(pk_instr_remap(profile, options->remapping_file));
    pk_instr_settle(profile);
    pk_build_shapes builds = {0};
    struct pk_error *error =
        options->for_binaries.count ? keep_fitting(profile, &builds, options) : NULL;
    if (!error) {
        if (profile->may_have_overflows || profile->may_have_conflicts)
            pk_instr_sort(profile); /* for the order of the messages */
        conflicts->whole = profile->may_have_conflicts ? pk_instr_total(profile) : 0;
        pk_instr_resolve_shapes(profile, &builds, options->checksum_policy, &conflicts->list);
        note_overflows(sum, options->ledger);
    }
    pk_table_fini(&builds);
    return error;
}

static struct pk_error *supplement(struct pk_instr_profile *profile,
                                   const struct pk_options *options)
{
    pk_note_loss(options->ledger,
                 (struct pk_loss){PK_LOSS_SCALING, .is_asked = true, .is_expected = true,
                                  .cause = "--supplement-instr-with-sample"});
    return pk_instr_supplement(profile, &options->instrprof->supplement, options->log);
}

/* The input's own, if they are still true of the counts, since those are what compilers saw. */
static void keep_summaries(struct pk_instrprof *sum, const struct pk_instrprof_options *own)
{
    bool are_current = sum->info.has_summaries && sum->paths.count == 1 && !own->supplement.samples;
    pk_instr_summaries_seen(sum->kept_summaries, &sum->profile,
                            are_current ? sum->info.summaries : NULL);
}

struct pk_error *pk_instrprof_edit(struct pk_instrprof *sum, const struct pk_options *options)
{
    const struct pk_instrprof_options *own = options->instrprof;
    struct pk_instr_profile *profile = &sum->profile;
    pk_raw_cache_drain(sum->cache, profile);
    note_inputs(sum, options);
    settle_traces(&profile->traces, options);
    struct conflicts conflicts = {0};
    struct pk_error *error = pk_keeps_file_order(options) ? NULL : settle(sum, &conflicts, options);
    if (!sum->need.least)
        sum->need = (struct pk_version_need){PK_INDEXED_VTABLES, PK_INDEXED_VTABLES};
    if (!error && own->supplement.samples)
        error = supplement(profile, options);
    if (!error && options->keeps_summary)
        keep_summaries(sum, own);
    if (!error && options->filter)
        error = apply_patterns(sum, options);
    note_conflicts(sum, &conflicts, options);
    PK_TRY(error);
    if (own->sparse) {
        size_t before = profile->records.count;
        pk_instr_make_sparse(profile);
        note_trimmed(options->ledger, "--sparse", before - profile->records.count, "record");
    }
    if (!own->keeps_vtable_names) {
        note_trimmed(options->ledger, "--keep-vtable-symbols=false", profile->vtable_names.count,
                     "name");
        pk_table_fini(&profile->vtable_names);
    }
    return NULL;
}
