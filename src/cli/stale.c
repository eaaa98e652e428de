#include "job/stale.h"

#include "cli/command.h"
#include "job/coverage.h"

#define ROW(name, type, field) PK_OPTION(name, type, struct pk_stale_options, field)

static const struct pk_stale_options DEFAULTS = {.max_stale = 100};

static const struct pk_option OPTIONS[] = {
    {ROW("debug-binary", STRING, debug_binary), "FILE", "the separate debug file of the new build",
     .is_path = true, PK_FOR_SAMPLEPROF},
    {ROW("repair", STRING, repair), "FILE",
     "write a profile whose locations, names and\nchecksums fit the new build", .is_path = true,
     PK_FOR_SAMPLEPROF},
    {ROW("max-stale", PERCENT, max_stale), "PERCENT",
     "exit with status 3 if more of the total is\nstale, before any repair"},
    {0},
};

static const struct pk_option SHARED_OPTIONS[] = {
    {PK_BINARY_OPTION("the new build: instrumented, or else with pseudo\nprobes or DWARF")},
    {PK_ISFS_OPTION(PK_TO_PROFILE)},
    {0},
};

/* A repaired profile keeps its format, as a filtered one does. */
static void prepare(struct pk_invocation *invocation)
{
    invocation->job.options.keeps_format = true;
}

static bool repairs(const void *settings)
{
    return ((const struct pk_stale_options *)settings)->repair;
}

static struct pk_error *run(struct pk_job *job, void *settings)
{
    const struct pk_stale_options *own = settings;
    bool has_counters;
    PK_TRY(pk_job_wants_coverage(job, PK_SAMPLEPROF, &has_counters));
    return has_counters ? pk_job_stale_counters(job, own->max_stale) : pk_job_stale(job, own);
}

const struct pk_command pk_stale_command = {
    .name = "stale",
    .summary = "measure a profile against a newer build, and repair it",
    .usage = "--binary=FILE [OPTION]... PROFILE",
    .examples = "  profkit stale --binary=app app.prof\n"
                "  profkit stale --binary=app --max-stale=5 --format=json app.prof\n"
                "  profkit stale --binary=app --repair=repaired.prof app.prof\n"
                "  profkit stale --binary=app-instrumented app.profdata\n",
    .groups = PK_READING_OPTIONS | PK_PATTERN_OPTIONS | PK_WRITING_OPTIONS | PK_REPORT_OPTIONS |
              PK_LOSS_OPTIONS | PK_INSTRPROF_OPTIONS | PK_COVERAGE_OPTIONS,
    .options = OPTIONS,
    .shared_options = SHARED_OPTIONS,
    .defaults = &DEFAULTS,
    .settings_size = sizeof DEFAULTS,
    .prepare = prepare,
    .writes_profile = repairs,
    .run = run,
};
