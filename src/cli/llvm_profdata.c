#include "cli/llvm_profdata.h"

#include "cli/merge.h"
#include "cli/show.h"
#include "job/merge.h"
#include "job/show.h"

static void prepare(struct pk_invocation *invocation)
{
    invocation->job.options.needs_met = PK_NEEDS_STAND_IN;
    invocation->job.options.allow_empty = true;
    invocation->job.options.format = PK_EXTBINARY;
    invocation->sampleprof.refuse_empty_text = true;
    invocation->job.options.checksum_policy = PK_FIRST_CHECKSUM;
    invocation->patterns.dialect = PK_LLVM_MERGE_PATTERNS;
}

static const struct pk_option MERGE_OPTIONS[] = {
    {PK_SHARED_OPTION("function", LIST, patterns.keep.patterns), "REGEX",
     "keep the functions or contexts that match"},
    {PK_SHARED_OPTION("no-function", LIST, patterns.remove.patterns), "REGEX",
     "remove the functions or contexts that match"},
    {0},
};

static struct pk_error *run_merge(struct pk_job *job, void *settings)
{
    for (size_t i = 0; i < job->sources.count; i++)
        if (job->sources.items[i].weight.denominator != 1)
            return pk_usage_error("%s: the weight is not a positive integer",
                                  job->sources.items[i].path);
    return pk_job_merge(job, settings);
}

static const struct pk_command MERGE = {
    .name = "merge",
    .summary = "add profiles together, or convert one",
    .usage = "[OPTION]... INPUT... [-o OUT]",
    .examples = "  profkit llvm-profdata merge --sample a.afdo b.afdo -o all.afdo\n",
    .groups = PK_PROFILE_WRITER_OPTIONS,
    .options = pk_merge_option_table,
    .shared_options = MERGE_OPTIONS,
    .settings_size = sizeof(struct pk_merge_options),
    .run = run_merge,
};

static const struct pk_option SHOW_OPTIONS[] = {
    {PK_SHARED_OPTION("function", LIST, patterns.keep.patterns), "NAME",
     "print only the function or context of this name"},
    {0},
};

static void prepare_show(struct pk_invocation *invocation)
{
    invocation->patterns.dialect = PK_LLVM_SHOW_PATTERNS;
}

/* --function narrows the records but not the tables, and --all-functions overrides it. */
static struct pk_error *run_show(struct pk_job *job, void *settings)
{
    struct pk_llvm_show_options *parts = settings;
    if (job->sources.count == 0)
        pk_sources_add(&job->sources, "-", PK_RATIO_ONE);
    pk_llvm_show_adopt_report(parts, &job->report);
    if (parts->records)
        job->options.filter = NULL;
    parts->records = true;
    parts->prints_missing_function = job->options.filter;
    if (parts->summary || parts->hot_list) {
        parts->record_filter = job->options.filter;
        job->options.filter = NULL;
    }
    return pk_job_show_like_llvm(job, parts, PK_SAMPLEPROF);
}

static const struct pk_command SHOW = {
    .name = "show",
    .summary = "print the records of a profile",
    .usage = "[OPTION]... [FILE]",
    .examples = "  profkit llvm-profdata show --sample --function=main all.afdo\n",
    .groups = PK_REPORT_OPTIONS | PK_PATTERN_OPTIONS | PK_READING_OPTIONS,
    .options = pk_llvm_show_option_table,
    .shared_options = SHOW_OPTIONS,
    .settings_size = sizeof(struct pk_llvm_show_options),
    .prepare = prepare_show,
    .run = run_show,
};

static struct pk_error *run_order(struct pk_job *job PK_UNUSED, void *settings PK_UNUSED)
{
    return pk_fail("order is not supported: it needs an instrumentation profile");
}

static const struct pk_command ORDER = {
    .name = "order",
    .summary = "not supported, since it needs an instrumentation profile",
    .usage = "FILE",
    .examples = "",
    .run = run_order,
};

const struct pk_tool pk_llvm_profdata_tool = {
    .name = "profkit llvm-profdata",
    .summary = "take llvm-profdata's command line and defaults",
    .examples = "  profkit llvm-profdata merge --sample a.afdo b.afdo -o all.afdo\n"
                "  profkit llvm-profdata show --sample --function=main all.afdo\n",
    .commands =
        (const struct pk_command *const[]){&MERGE, &SHOW, &pk_overlap_command, &ORDER, NULL},
    .stands_in_for = "llvm-profdata",
    .manual = "profkit-llvm-profdata",
    .prepare = prepare,
};
