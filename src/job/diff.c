#include "job/diff.h"

#include <math.h>

#include "job/pair.h"
#include "pattern/filter.h"
#include "sampleprof/compare/diff_report.h"
#include "sampleprof/transform/transform.h"

/*
 * A function that --function selects keeps its share of the whole profile, which would otherwise be
 * all of it. What --no-function alone removes is left out of the whole too.
 */
static struct pk_error *apply_patterns(struct pk_profile_pair *pair,
                                       const struct pk_options *options, bool by_function,
                                       struct pk_diff_totals *totals)
{
    bool selects = options->filter && pk_filter_selects(options->filter);
    if (selects)
        *totals = pk_diff_totals_of(pair, !by_function);
    PK_TRY(pk_pair_filter(pair, options));
    if (!selects)
        *totals = pk_diff_totals_of(pair, !by_function);
    return NULL;
}

/* Judges the similarity as it is printed, so that the report and the status agree. */
static struct pk_error *check_similarity(const struct pk_diff *diff, double least)
{
    double percent = round(diff->overlap.similarity * 1e5) / 1e3;
    if (percent >= least)
        return NULL;
    return pk_error_new(PK_THRESHOLD_MISSED, "the similarity is %.3f%%, below --min-similarity=%g",
                        percent, least);
}

static struct pk_error *check_change(const struct pk_diff *diff, double most, bool demangle)
{
    struct pk_function_change largest = pk_largest_change(diff);
    double points = round(largest.change * 1e5) / 1e3;
    if (fabs(points) <= most)
        return NULL;
    struct pk_speller speller = pk_printable_speller(&pk_pair_keys(diff->pair)->names, demangle);
    struct pk_error *error = pk_error_new(
        PK_THRESHOLD_MISSED, "the share of %s moved by %+.3f points, more than --max-change=%g",
        pk_spelling(&speller, largest.name).start, points, most);
    pk_speller_fini(&speller);
    return error;
}

static void sum_by_function(struct pk_profile_pair *pair)
{
    for (int side = 0; side < PK_SIDES; side++)
        pk_profile_sum_by_function(&pair->sides[side]);
    pk_pair_align(pair);
}

static struct pk_error *compare(struct pk_loaded_pair *loaded, struct pk_job *job,
                                const struct pk_diff_options *own)
{
    struct pk_profile_pair *pair = &loaded->pair;
    struct pk_diff_totals totals;
    PK_TRY(
        pk_pair_load_inputs(loaded, job, own->by_function ? PK_PROBES : PK_PROBES | PK_CONTEXTS));
    pk_pair_check_options(loaded, pk_report_output_id(&job->report), &job->options);
    PK_TRY(apply_patterns(pair, &job->options, own->by_function, &totals));
    if (own->by_function)
        sum_by_function(pair);
    if (!pair->sides[PK_OLD].functions.count && !pair->sides[PK_NEW].functions.count &&
        !job->options.allow_empty)
        return pk_fail("the patterns leave nothing to compare; --allow-empty accepts that");

    struct pk_output output;
    PK_TRY(pk_open_report(&output, job->output));
    struct pk_diff diff = pk_diff_of(pair, totals);
    pk_report_diff(&output, &diff,
                   &(struct pk_diff_layout){.format = job->report.format,
                                            .rows = job->report.topn,
                                            .detail = job->report.detail,
                                            .demangle = job->report.demangle});
    struct pk_error *error = pk_output_close(&output, NULL);
    if (!error)
        error = check_similarity(&diff, own->min_similarity);
    if (!error)
        error = check_change(&diff, own->max_change, job->report.demangle);
    pk_diff_fini(&diff);
    return error;
}

struct pk_error *pk_job_diff(struct pk_job *job, const struct pk_diff_options *own)
{
    struct pk_loaded_pair loaded;
    pk_loaded_pair_init(&loaded, job->options.threads);
    struct pk_error *error = compare(&loaded, job, own);
    pk_loaded_pair_fini(&loaded);
    return error;
}
