#include "instrprof/edit.h"

#include "base/saturate.h"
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

/* This is its own inverse. */
uint32_t pk_precedence_of(uint32_t position, const struct pk_options *options)
{
    return options->checksum_policy == PK_LAST_CHECKSUM ? ~position : position;
}

static const char *path_at(const struct pk_instrprof *sum, uint32_t position)
{
    const char *path = position < sum->paths.count ? sum->paths.items[position] : NULL;
    return path ? path : sum->model_path;
}

/* A record that was dropped for its shape. */
struct conflict {
    struct pk_instr_record loser, winner;
};

struct conflicts {
    uint64_t whole; /* the total before any record is dropped */
    PK_VECTOR(struct conflict) list;
};

/* In llvm-profdata's words, which build scripts search for. */
static const char *describe_mismatch(const struct pk_instr_record *a,
                                     const struct pk_instr_record *b)
{
    if (a->counter_count != b->counter_count || pk_is_pseudo(a) != pk_is_pseudo(b))
        return "function basic block count change detected (counter mismatch)";
    if (pk_bitmap_size(a) != pk_bitmap_size(b))
        return "function bitmap size change detected (bitmap size mismatch)";
    return "function value site count change detected (counter mismatch)";
}

static void keep_conflict(void *context, const struct pk_instr_record *loser,
                          const struct pk_instr_record *winner)
{
    *pk_vector_add(&((struct conflicts *)context)->list) = (struct conflict){*loser, *winner};
}

/* A conflict harms nothing if its loser never ran, or if the patterns have removed its function. */
static void note_conflicts(struct pk_instrprof *sum, struct conflicts *conflicts,
                           const struct pk_options *options)
{
    for (size_t i = 0; i < conflicts->list.count; i++) {
        const struct pk_instr_record *loser = &conflicts->list.items[i].loser,
                                     *winner = &conflicts->list.items[i].winner;
        bool is_kept = pk_instr_find_name(&sum->profile, pk_instr_name(loser)) != PK_NONE;
        struct pk_loss loss = {PK_LOSS_SHAPES,
                               .is_asked = options->checksum_policy != PK_UNCHOSEN_CHECKSUM,
                               .is_expected = !is_kept || !pk_instr_record_ran(loser),
                               .records = 1,
                               .total = pk_counter_sum(loser),
                               .percent = pk_percent(pk_counter_sum(loser), conflicts->whole),
                               .file = path_at(sum, pk_precedence_of(loser->precedence, options)),
                               .example = pk_instr_name(loser)};
        pk_note_loss_of(options->ledger, loss, "%s with %s", describe_mismatch(loser, winner),
                        path_at(sum, pk_precedence_of(winner->precedence, options)));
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

/* What the inputs lacked, and what their weights did to them. */
static void note_inputs(const struct pk_instrprof *sum, const struct pk_options *options)
{
    struct pk_ledger *ledger = options->ledger;
    for (size_t i = 0; i < sum->empty_files.count; i++)
        pk_note_loss(ledger, (struct pk_loss){PK_LOSS_EMPTY_INPUT, .is_asked = options->allow_empty,
                                              .is_expected = options->allow_empty, .unit = "input",
                                              .records = 1, .file = sum->empty_files.items[i]});
    if (sum->without_values.count)
        pk_note_loss(ledger, (struct pk_loss){PK_LOSS_MISSING_VALUES, .unit = "input",
                                              .records = sum->without_values.count,
                                              .file = sum->without_values.items[0]});
    if (sum->without_bitmaps.count)
        pk_note_loss(
            ledger,
            (struct pk_loss){
                PK_LOSS_BITMAPS, .unit = "input", .records = sum->without_bitmaps.count,
                .file = sum->without_bitmaps.items[0],
                .cause = "its MC/DC bitmaps are dropped, since no record says whose they are",
                .remedy = "build without -profile-correlate=debug-info"});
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
    uint64_t names = count_names(profile), total = pk_instr_total(profile);
    PK_TRY(pk_instr_filter(profile, options->filter));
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

static struct pk_error *settle(struct pk_instrprof *sum, struct conflicts *conflicts,
                               const struct pk_options *options)
{
    struct pk_instr_profile *profile = &sum->profile;
    if (options->remapping_file)
        PK_TRY(pk_instr_remap(profile, options->remapping_file));
    pk_instr_settle(profile);
    if (profile->may_have_overflows || profile->may_have_conflicts)
        pk_instr_sort(profile); /* for the order of the messages */
    note_overflows(sum, options->ledger);
    conflicts->whole = profile->may_have_conflicts ? pk_instr_total(profile) : 0;
    pk_instr_resolve_shapes(profile, pk_goes_by_order(options->checksum_policy), keep_conflict,
                            conflicts);
    return NULL;
}

static struct pk_error *supplement(struct pk_instr_profile *profile,
                                   const struct pk_options *options)
{
    pk_note_loss(options->ledger,
                 (struct pk_loss){PK_LOSS_SCALING, .is_asked = true, .is_expected = true,
                                  .cause = "--supplement-instr-with-sample"});
    return pk_instr_supplement(profile, &options->instrprof->supplement, options->log);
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
    sum->version = pk_version_for_inputs(sum->evidence, profile);
    if (!error && own->supplement.samples)
        error = supplement(profile, options);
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
