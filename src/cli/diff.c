#include <math.h>

#include "cli/pairs.h"
#include "cli/steps.h"
#include "sampleprof/compare/diff_report.h"

struct settings {
    double min_similarity;
};

static const struct pk_option OPTIONS[] = {
    {PK_OPTION("min-similarity", PERCENT, struct settings, min_similarity), .value = "PERCENT",
     .help = "exit with status 3 if the profiles are less alike"},
    {0},
};

/* A selected function keeps its share of the whole profile, which would otherwise be all of it. */
static struct pk_error *apply_patterns(struct pk_invocation *invocation,
                                       struct pk_profile_pair *pair, struct pk_diff_totals *totals)
{
    bool selects = invocation->patterns.keep.count || invocation->patterns.keep_files.count;
    if (selects)
        *totals = pk_diff_totals_of(pair);
    PK_TRY(pk_cli_filter_pair(invocation, pair));
    if (!selects)
        *totals = pk_diff_totals_of(pair);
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

static struct pk_error *compare(struct pk_invocation *invocation, const struct settings *settings,
                                struct pk_profile_pair *pair)
{
    struct pk_diff_totals totals;
    PK_TRY(pk_cli_load_operands(invocation, pair, NULL));
    PK_TRY(apply_patterns(invocation, pair, &totals));
    if (!pair->sides[PK_OLD].functions.count && !pair->sides[PK_NEW].functions.count &&
        !invocation->load.allow_empty)
        return pk_fail("the patterns leave nothing to compare; --allow-empty accepts that");

    struct pk_output output;
    PK_TRY(pk_cli_open_report(invocation, &output));
    struct pk_diff diff = pk_diff_of(pair, totals);
    pk_report_diff(&output, &diff,
                   &(struct pk_diff_layout){.format = invocation->report_format,
                                            .rows = invocation->topn,
                                            .detail = invocation->detail,
                                            .demangle = invocation->patterns.demangle});
    struct pk_error *error = pk_output_close(&output, NULL);
    if (!error)
        error = check_similarity(&diff, settings->min_similarity);
    pk_diff_fini(&diff);
    return error;
}

static struct pk_error *run(struct pk_invocation *invocation, void *settings)
{
    struct pk_profile_pair pair;
    pk_pair_init(&pair, invocation->threads);
    struct pk_error *error = compare(invocation, settings, &pair);
    pk_pair_fini(&pair);
    return error;
}

const struct pk_command pk_diff_command = {
    .name = "diff",
    .summary = "show what changed between two profiles",
    .usage = "[OPTION]... OLD NEW",
    .examples = "  profkit diff old.afdo new.afdo\n"
                "  profkit diff --detail --function=main old.afdo new.afdo\n"
                "  profkit diff --min-similarity=80 --format=json old.afdo new.afdo\n",
    .groups = PK_READING_OPTIONS | PK_PATTERN_OPTIONS | PK_REPORT_OPTIONS,
    .options = OPTIONS,
    .settings_size = sizeof(struct settings),
    .run = run,
};
