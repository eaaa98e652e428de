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

struct conflicts {
    const struct pk_instrprof *sum;
    const struct pk_options *options;
    size_t count;
    uint64_t dropped;
    struct pk_buffer first; /* "FILE: NAME: cause" */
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

static void note_conflict(void *context, const struct pk_instr_record *loser,
                          const struct pk_instr_record *winner)
{
    struct conflicts *conflicts = context;
    const struct pk_options *options = conflicts->options;
    conflicts->dropped = pk_saturating_add(conflicts->dropped, pk_counter_sum(loser));
    if (conflicts->count++ && !options->instrprof->imitates_llvm)
        return;
    struct pk_buffer *message = &conflicts->first;
    message->size = 0;
    pk_put_format(message, "%s: %.*s: %s with %s",
                  path_at(conflicts->sum, pk_precedence_of(loser->precedence, options)),
                  PK_TEXT_ARGS(pk_instr_name(loser)), describe_mismatch(loser, winner),
                  path_at(conflicts->sum, pk_precedence_of(winner->precedence, options)));
    if (options->instrprof->imitates_llvm && pk_checksum_policy_of(options) < PK_REFUSE_CONFLICTS)
        pk_log_warning(options->log, "%s, whose record was kept", pk_buffer_string(message));
}

static struct pk_error *resolve_shapes(struct pk_instrprof *sum, const struct pk_options *options)
{
    static const char *const winners[] = {"heaviest", "first", "last"};
    enum pk_checksum_policy policy = pk_checksum_policy_of(options);
    struct conflicts conflicts = {.sum = sum, .options = options};
    pk_instr_resolve_shapes(&sum->profile, policy != PK_HEAVIEST_CHECKSUM, note_conflict,
                            &conflicts);
    struct pk_error *error = NULL;
    if (conflicts.count && policy >= PK_REFUSE_CONFLICTS)
        error = pk_fail("%s: the inputs come from different builds",
                        pk_buffer_string(&conflicts.first));
    else if (conflicts.count && !options->instrprof->imitates_llvm)
        pk_log_warning(
            options->log,
            "records of one name and hash conflict, as in %s; the %s won, which dropped %s "
            "record%s "
            "with a total of %s (%.1f%%)",
            pk_buffer_string(&conflicts.first), winners[policy], pk_grouped(conflicts.count).text,
            pk_plural(conflicts.count), pk_grouped(conflicts.dropped).text,
            pk_percent(conflicts.dropped,
                       pk_saturating_add(pk_instr_total(&sum->profile), conflicts.dropped)));
    pk_buffer_fini(&conflicts.first);
    return error;
}

static void report_overflows(const struct pk_instrprof *sum, const struct pk_options *options)
{
    const struct pk_instr_record *first = NULL;
    size_t count = 0;
    for (size_t i = 0; sum->profile.may_have_overflows && i < sum->profile.records.count; i++) {
        const struct pk_instr_record *record = &sum->profile.records.items[i];
        if (!record->overflowed_in)
            continue;
        first = count++ ? first : record;
        if (options->instrprof->imitates_llvm)
            pk_log_warning(options->log, "%s: %.*s: Counter overflow",
                           path_at(sum, record->overflowed_in - 1),
                           PK_TEXT_ARGS(pk_instr_name(record)));
    }
    if (first && !options->instrprof->imitates_llvm)
        pk_log_warning(
            options->log,
            "counter overflow: the counts of %s function%s, such as '%.*s', have saturated",
            pk_grouped(count).text, pk_plural(count), PK_TEXT_ARGS(pk_instr_name(first)));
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
    if (options->measures_whole)
        sum->whole = pk_instr_stats_of(&sum->profile);
    size_t before = count_names(&sum->profile);
    PK_TRY(pk_instr_filter(&sum->profile, options->filter, options->log));
    if (options->instrprof->imitates_llvm && !options->llvm_report)
        pk_log_info(options->log, "%zu of %zu functions in the original profile are filtered.",
                    before - count_names(&sum->profile), before);
    return NULL;
}

static struct pk_error *settle(struct pk_instrprof *sum, const struct pk_options *options)
{
    if (options->remapping_file)
        PK_TRY(pk_instr_remap(&sum->profile, options->remapping_file));
    pk_instr_settle(&sum->profile);
    if (sum->profile.may_have_overflows || sum->profile.may_have_conflicts)
        pk_instr_sort(&sum->profile); /* for the order of the messages */
    report_overflows(sum, options);
    return resolve_shapes(sum, options);
}

struct pk_error *pk_instrprof_edit(struct pk_instrprof *sum, const struct pk_options *options)
{
    const struct pk_instrprof_options *own = options->instrprof;
    struct pk_instr_profile *profile = &sum->profile;
    pk_raw_cache_drain(sum->cache, profile);
    pk_traces_settle(&profile->traces, pk_trace_limits_of(options));
    if (!pk_keeps_file_order(options))
        PK_TRY(settle(sum, options));
    sum->version = pk_version_for_inputs(sum->evidence, profile);
    if (own->supplement.samples)
        PK_TRY(pk_instr_supplement(profile, &own->supplement, options->log));
    if (options->filter)
        PK_TRY(apply_patterns(sum, options));
    if (own->sparse)
        pk_instr_make_sparse(profile);
    if (!own->keeps_vtable_names)
        pk_table_fini(&profile->vtable_names);
    return NULL;
}
