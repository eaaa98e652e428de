#include "job/diff.h"

#include "instrprof/compare/as_samples.h"
#include "instrprof/transform/transform.h"
#include "job/pair.h"
#include "pattern/filter.h"
#include "sampleprof/compare/diff_report.h"
#include "sampleprof/options.h"
#include "sampleprof/transform/transform.h"

/*
 * With --function, TOTALS are taken before the patterns, so that a selected function keeps its
 * share of the whole profile. With --no-function alone, they are taken afterwards.
 */
static struct pk_error *apply_patterns(struct pk_profile_pair *pair,
                                       const struct pk_options *options, bool by_function,
                                       struct pk_diff_totals *totals)
{
    bool selects = pk_filter_has(options->filter, PK_KEEPING);
    if (selects)
        *totals = pk_diff_totals_of(pair, !by_function);
    PK_TRY(pk_pair_filter(pair, options));
    if (!selects)
        *totals = pk_diff_totals_of(pair, !by_function);
    return NULL;
}

static void sum_by_function(struct pk_profile_pair *pair)
{
    for (int side = 0; side < PK_SIDES; side++)
        pk_profile_sum_by_function(&pair->sides[side]);
    pk_pair_align(pair);
}

static struct pk_error *load_samples(struct pk_loaded_pair *loaded, struct pk_tree_source *trees,
                                     struct pk_diff_totals *totals, struct pk_job *job,
                                     const struct pk_identity *identity)
{
    bool by_function = job->options.sampleprof->show.by_function;
    PK_TRY(pk_pair_load_inputs(loaded, job, identity,
                               by_function ? PK_PROBES : PK_PROBES | PK_CONTEXTS));
    PK_TRY(pk_pair_check_options(loaded, pk_report_output_id(&job->report), &job->options));
    pk_pair_match_names(&loaded->pair, &job->options);
    PK_TRY(apply_patterns(&loaded->pair, &job->options, by_function, totals));
    totals->lines = identity->kind->id == PK_BOLT ? PK_CODE_LINES : PK_SOURCE_LINES;
    if (by_function)
        sum_by_function(&loaded->pair);
    *trees = pk_tree_source_of(&loaded->pair);
    return NULL;
}

static void measure_counters(struct pk_diff_totals *totals, int side,
                             const struct pk_instr_profile *profile, enum pk_record_class class)
{
    struct pk_summary summary = pk_instr_summary_of(profile, profile->flags, class);
    uint64_t hot_count = pk_summary_threshold(&summary, PK_HOT_CUTOFF);
    totals->line_counts[side] = summary.total;
    totals->hot_counts[side] = PK_MAX(hot_count, 1);
    totals->flags[side] = profile->flags;
    totals->lines = PK_COUNTER_LINES;
    totals->list_flags = pk_list_instr_flags;
    totals->needed_flags = UINT32_MAX;
}

static bool has_class(const struct pk_instr_pair *counters, enum pk_record_class class)
{
    for (int side = 0; side < PK_SIDES; side++) {
        const struct pk_instr_profile *profile = &pk_instr_side(counters, side)->profile;
        for (size_t i = 0; i < profile->records.count; i++)
            if (pk_class_of(profile->flags, &profile->records.items[i]) == class)
                return true;
    }
    return false;
}

/* Patterns and totals go together as in apply_patterns. */
static struct pk_error *load_counters(struct pk_profile_pair *pair, struct pk_tree_source *trees,
                                      struct pk_diff_totals *totals, struct pk_instr_pair *counters,
                                      struct pk_job *job, const struct pk_identity *identity)
{
    const struct pk_options *options = &job->options;
    PK_TRY(pk_instr_pair_load_both(counters, job, identity, PK_IR_LEVEL));
    PK_TRY(pk_job_check_options(counters->sides, pk_report_output_id(&job->report), options));
    pk_instr_pair_match_names(counters, options);
    bool of_cs = options->instrprof->compares_cs_records || !has_class(counters, PK_PLAIN_RECORDS);
    enum pk_record_class class = of_cs ? PK_CS_RECORDS : PK_PLAIN_RECORDS;
    if (!has_class(counters, class) && !options->allow_empty)
        return pk_fail("neither profile has context-sensitive records");
    const struct pk_instr_profile *sides[PK_SIDES];
    for (int side = 0; side < PK_SIDES; side++) {
        struct pk_instr_profile *profile = &pk_instr_side(counters, side)->profile;
        measure_counters(totals, side, profile, class);
        if (options->filter)
            PK_TRY(pk_instr_filter(profile, pk_instr_total(profile), options->filter));
        if (options->filter && !pk_filter_has(options->filter, PK_KEEPING))
            measure_counters(totals, side, profile, class);
        sides[side] = profile;
        pair->paths[side] = counters->paths[side];
    }
    if (options->filter)
        pk_pair_records(&counters->pairing, sides[PK_OLD], sides[PK_NEW]);
    *trees = pk_recast_as_samples(pair, &counters->pairing, class, &counters->renamings);
    return options->filter ? pk_filter_report(options->filter, options->log) : NULL;
}

static struct pk_error *report(const struct pk_diff *diff, const struct pk_job *job,
                               const struct pk_gates *gates)
{
    if (!diff->overlap.rows.count && !job->options.allow_empty)
        return pk_fail("the patterns leave nothing to compare; --allow-empty accepts that");
    struct pk_output output;
    PK_TRY(pk_open_report(&output, job->output));
    pk_report_diff(&output, diff,
                   &(struct pk_diff_report_options){.format = job->report.format,
                                                    .rows = job->report.topn,
                                                    .detail = job->report.detail,
                                                    .demangle = job->report.demangle});
    PK_TRY(pk_output_close(&output, NULL));
    return pk_check_gates(diff, gates, job->report.demangle);
}

struct pk_error *pk_job_diff(struct pk_job *job, const struct pk_gates *gates)
{
    struct pk_identity identity;
    PK_TRY(pk_pair_identify(&identity, job, PK_SAMPLEPROF | PK_INSTRPROF | PK_BOLT));
    struct pk_instr_pair counters = {0};
    struct pk_loaded_pair loaded;
    struct pk_tree_source trees = {.release = free};
    struct pk_diff_totals totals = {0};
    pk_loaded_pair_init(&loaded, job->options.threads);
    struct pk_error *error =
        identity.kind->id == PK_INSTRPROF
            ? load_counters(&loaded.pair, &trees, &totals, &counters, job, &identity)
            : load_samples(&loaded, &trees, &totals, job, &identity);
    if (!error) {
        struct pk_diff diff =
            pk_diff_of(&loaded.pair, &trees, totals, pk_report_rows(&job->report, PK_SCREEN_ROWS));
        error = report(&diff, job, gates);
        pk_diff_fini(&diff);
    }
    trees.release(trees.data);
    pk_loaded_pair_fini(&loaded);
    pk_instr_pair_fini(&counters);
    return error;
}
