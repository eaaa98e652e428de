/* merge and filter are one command, but for the format that they write by default. */
#include "cli/merge.h"

#include "cli/command.h"
#include "job/merge.h"

const struct pk_option pk_merge_option_table[] = {
    {PK_OPTION("dump-input-file-list", FLAG, struct pk_merge_options, lists_inputs), NULL,
     "print the inputs and their weights, and stop"},
    {PK_OPTION("dump-weights", FLAG, struct pk_merge_options, lists_weights), NULL,
     "read the inputs, print the weight that each ends\nup with, and stop"},
    {0},
};

static const struct pk_option SHARED_OPTIONS[] = {
    {PK_SHARED_OPTION("dump-arguments", FLAG, dump_arguments), NULL,
     "print the options and inputs, those of a recipe\ntoo, each ended by a NUL, and stop"},
    {0},
};

static struct pk_error *run(struct pk_job *job, void *settings)
{
    return pk_job_merge(job, settings);
}

const struct pk_command pk_merge_command = {
    .name = "merge",
    .summary = "add profiles together, or convert one",
    .usage = "[OPTION]... INPUT... [-o OUT]",
    .examples = "  profkit merge hosts/*.afdo -o all.afdo\n"
                "  profkit merge --sparse runs/ -o coverage.profdata\n"
                "  profkit merge --weighted-input=3,new.afdo old.afdo -o release.afdo\n"
                "  profkit merge --use-md5 --compress-all-sections all.afdo -o small.afdo\n"
                "  profkit merge all.afdo | less\n",
    .groups = PK_PROFILE_WRITER_OPTIONS | PK_INSTRPROF_OPTIONS,
    .options = pk_merge_option_table,
    .shared_options = SHARED_OPTIONS,
    .settings_size = sizeof(struct pk_merge_options),
    .writes_profile = pk_always_writes,
    .run = run,
};

static void prepare_filter(struct pk_invocation *invocation)
{
    invocation->job.options.keeps_format = true;
}

const struct pk_command pk_filter_command = {
    .name = "filter",
    .summary = "keep or remove functions, contexts, inlinees and call targets",
    .usage = "[OPTION]... INPUT... [-o OUT]",
    .examples = "  profkit filter --function='\"foo.*\"' all.afdo -o foo.afdo\n"
                "  profkit filter --no-function='main:3 @ parse' all.afdo -o cut.afdo\n"
                "  profkit filter --anywhere --no-function=memcpy all.afdo -o cut.afdo\n",
    .groups = PK_PROFILE_WRITER_OPTIONS | PK_INSTRPROF_OPTIONS,
    .options = pk_merge_option_table,
    .shared_options = SHARED_OPTIONS,
    .settings_size = sizeof(struct pk_merge_options),
    .prepare = prepare_filter,
    .writes_profile = pk_always_writes,
    .run = run,
};
