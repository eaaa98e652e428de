#include "cli/pairs.h"
#include "cli/steps.h"
#include "sampleprof/compare/overlap_report.h"

struct settings {
    struct pk_overlap_rows rows;
    uint64_t hot_cutoff, hot_count;
    bool contextless;
};

static const struct settings DEFAULTS = {.rows.value_cutoff = UINT64_MAX,
                                         .hot_cutoff = PK_HOT_CUTOFF,
                                         .hot_count = PK_UNSET,
                                         .contextless = true};

static const struct pk_option OPTIONS[] = {
    {PK_OPTION("function", STRING, struct settings, rows.substring), .value = "TEXT",
     .help = "list the shared functions whose name or context contains TEXT"},
    {PK_OPTION("similarity-cutoff", NUMBER, struct settings, rows.similarity_cutoff), .value = "N",
     .help = "list the shared functions less alike than N millionths"},
    {PK_OPTION("value-cutoff", NUMBER, struct settings, rows.value_cutoff), .value = "N",
     .help = "list the functions with a count of N or more in TEST"},
    {PK_OPTION("profile-summary-cutoff-hot", NUMBER, struct settings, hot_cutoff), .value = "N",
     .help = "the hot lines hold N millionths of the samples (990000)"},
    {PK_OPTION("profile-summary-hot-count", NUMBER, struct settings, hot_count), .value = "N",
     .help = "a line is hot from a count of N"},
    {PK_OPTION("profile-summary-contextless", FLAG, struct settings, contextless)},
    {.name = "profile-summary-cutoff-cold", .type = PK_OPTION_IGNORED, .value = "N"},
    {.name = "profile-summary-cold-count", .type = PK_OPTION_IGNORED, .value = "N"},
    {.name = "profile-summary-huge-working-set-size-threshold",
     .type = PK_OPTION_IGNORED,
     .value = "N"},
    {.name = "profile-summary-large-working-set-size-threshold",
     .type = PK_OPTION_IGNORED,
     .value = "N"},
    {.name = "cs", .type = PK_OPTION_INSTRUMENTATION},
    {0},
};

/* By the summary that a compiler would use: the file's own, if it has one. */
static uint64_t hot_count_of(const struct pk_profile *profile, const struct pk_file_info *info,
                             const struct settings *settings)
{
    if (settings->hot_count != PK_UNSET)
        return settings->hot_count;
    if (info->has_summary && info->summary.cutoff_count)
        return pk_summary_threshold(&info->summary, settings->hot_cutoff);
    struct pk_profile view = *profile;
    if (!settings->contextless)
        view.flags &= ~(unsigned)PK_CONTEXTS;
    struct pk_summary summary = pk_summary_of(&view);
    return pk_summary_threshold(&summary, settings->hot_cutoff);
}

static struct pk_error *compare(struct pk_invocation *invocation, const struct settings *settings,
                                struct pk_profile_pair *pair, struct pk_file_info *info)
{
    PK_TRY(pk_cli_load_operands(invocation, pair, info));
    struct pk_output output;
    PK_TRY(pk_cli_open_report(invocation, &output));
    uint64_t hot_counts[PK_SIDES];
    for (int side = 0; side < PK_SIDES; side++)
        hot_counts[side] = hot_count_of(&pair->sides[side], &info[side], settings);
    struct pk_overlap overlap = pk_overlap_of(pair, hot_counts);
    pk_report_overlap(&output, pair, &overlap, &settings->rows);
    pk_overlap_fini(&overlap);
    return pk_output_close(&output, NULL);
}

static struct pk_error *run(struct pk_invocation *invocation, void *own)
{
    const struct settings *settings = own;
    if (settings->hot_cutoff >= PK_CUTOFF_SCALE)
        return pk_usage_error("--profile-summary-cutoff-hot must be below %d", PK_CUTOFF_SCALE);
    struct pk_profile_pair pair;
    struct pk_file_info info[PK_SIDES] = {0};
    pk_pair_init(&pair, invocation->threads);
    struct pk_error *error = compare(invocation, settings, &pair, info);
    for (int side = 0; side < PK_SIDES; side++)
        pk_file_info_fini(&info[side]);
    pk_pair_fini(&pair);
    return error;
}

const struct pk_command pk_overlap_command = {
    .name = "overlap",
    .summary = "measure how alike two profiles are, as llvm-profdata does",
    .usage = "[OPTION]... BASE TEST",
    .examples = "  profkit overlap old.afdo new.afdo\n"
                "  profkit overlap --similarity-cutoff=800000 old.afdo new.afdo\n",
    .groups = PK_READING_OPTIONS,
    .options = OPTIONS,
    .defaults = &DEFAULTS,
    .settings_size = sizeof DEFAULTS,
    .run = run,
};
