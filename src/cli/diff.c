#include "job/diff.h"

#include "cli/command.h"
#include "job/coverage.h"

#define ROW(name, type, field) PK_OPTION(name, type, struct pk_gates, field)

static const struct pk_gates DEFAULTS = {.min_similarity = -1, .max_change = -1};

static const struct pk_option OPTIONS[] = {
    {ROW("max-change", PERCENT, max_change), "POINTS",
     "exit with status 3 if a function's share moves\nby more"},
    {ROW("min-similarity", PERCENT, min_similarity), "PERCENT",
     "exit with status 3 if the profiles are less alike"},
    {0},
};

static const struct pk_option SHARED_OPTIONS[] = {
    {PK_SHARED_OPTION("by-function", FLAG, sampleprof.show.by_function), NULL,
     "compare source functions, each with its inlined\ncopies and contexts", PK_FOR_SAMPLEPROF},
    {PK_BINARY_OPTION("list the lines of this program that became\ncovered or uncovered"),
     PK_FOR_INSTRPROF},
    {PK_CS_OPTION, .applies_to.outputs = PK_TO_REPORT},
    {PK_IGNORE_SUFFIXES_OPTION, .applies_to.outputs = PK_TO_REPORT},
    {0},
};

static struct pk_error *run(struct pk_job *job, void *settings)
{
    const struct pk_gates *gates = settings;
    if (!pk_job_names_binaries(job))
        return pk_job_diff(job, gates);
    if (gates->max_change >= 0 || gates->min_similarity >= 0)
        return pk_usage_error("--max-change and --min-similarity do not apply to coverage; "
                              "'profkit show --min-lines' is its gate");
    return pk_job_diff_coverage(job);
}

const struct pk_command pk_diff_command = {
    .name = "diff",
    .summary = "show what changed between two profiles",
    .usage = "[OPTION]... OLD NEW",
    .examples = "  profkit diff old.afdo new.afdo\n"
                "  profkit diff --detail --function=main old.afdo new.afdo\n"
                "  profkit diff --min-similarity=80 --format=json old.afdo new.afdo\n"
                "  profkit diff --binary=app old.profdata new.profdata\n",
    .groups = PK_READING_OPTIONS | PK_PATTERN_OPTIONS | PK_REPORT_OPTIONS | PK_INSTRPROF_OPTIONS |
              PK_COVERAGE_OPTIONS | PK_LOSS_OPTIONS,
    .options = OPTIONS,
    .shared_options = SHARED_OPTIONS,
    .defaults = &DEFAULTS,
    .settings_size = sizeof DEFAULTS,
    .run = run,
};
