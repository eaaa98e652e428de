#include "job/overlap.h"

#include "cli/command.h"

#define ROW(name, type, field) PK_OPTION(name, type, struct pk_overlap_options, field)

/* fdata is compared as a sample profile. */
#define FOR_LINES .applies_to.kinds = (PK_SAMPLEPROF | PK_BOLT)

static const struct pk_overlap_options DEFAULTS = {.rows.value_cutoff = UINT64_MAX,
                                                   .hot_cutoff = PK_HOT_CUTOFF,
                                                   .hot_count = PK_UNSET,
                                                   .contextless = true};

static const struct pk_option OPTIONS[] = {
    {ROW("function", STRING, rows.substring), "TEXT",
     "list the functions of both profiles whose name\nor context contains TEXT"},
    {ROW("similarity-cutoff", NUMBER, rows.similarity_cutoff), "N",
     "list the functions of both profiles whose\nsimilarity is below N millionths", FOR_LINES},
    {ROW("value-cutoff", NUMBER, rows.value_cutoff), "N",
     "list functions with a count of N or more in TEST"},
    {ROW("profile-summary-cutoff-hot", NUMBER, hot_cutoff), "N",
     "the hot lines hold N millionths of all counts\n(default: 990000)",
     .most = PK_CUTOFF_SCALE - 1, FOR_LINES},
    {ROW("profile-summary-hot-count", NUMBER, hot_count), "N",
     "a line is hot if its count is N or more", FOR_LINES},
    {ROW("profile-summary-contextless", FLAG, contextless), PK_FOR_SAMPLEPROF,
     .applies_to.needs = PK_NEEDS_CONTEXTS},
    {0},
};

static const struct pk_option SHARED_OPTIONS[] = {{PK_CS_OPTION}, {PK_IGNORE_SUFFIXES_OPTION}, {0}};

static struct pk_error *run(struct pk_job *job, void *settings)
{
    return pk_job_overlap(job, settings);
}

const struct pk_command pk_overlap_command = {
    .name = "overlap",
    .summary = "measure how alike two profiles are, as llvm-profdata does",
    .usage = "[OPTION]... BASE TEST",
    .examples = "  profkit overlap old.afdo new.afdo\n"
                "  profkit overlap --similarity-cutoff=800000 old.afdo new.afdo\n",
    .groups = PK_READING_OPTIONS | PK_INSTRPROF_OPTIONS,
    .options = OPTIONS,
    .shared_options = SHARED_OPTIONS,
    .defaults = &DEFAULTS,
    .settings_size = sizeof DEFAULTS,
    .run = run,
};
