#include "job/diff.h"

#include "cli/command.h"

static const struct pk_option OPTIONS[] = {
    {PK_OPTION("min-similarity", PERCENT, struct pk_diff_options, min_similarity), "PERCENT",
     "exit with status 3 if the profiles are less alike"},
    {0},
};

static struct pk_error *run(struct pk_job *job, void *settings)
{
    return pk_job_diff(job, settings);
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
    .settings_size = sizeof(struct pk_diff_options),
    .run = run,
};
