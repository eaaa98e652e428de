#include "cli/steps.h"
#include "stale/report.h"

struct settings {
    const char *binary, *debug_binary, *repair;
    double max_stale;
};

static const struct pk_option options[] = {
    {PK_OPTION("binary", STRING, struct settings, binary), .value = "FILE",
     .help = "the new build, with pseudo probes or DWARF"},
    {PK_OPTION("debug-binary", STRING, struct settings, debug_binary), .value = "FILE",
     .help = "its debug information, if that is kept apart"},
    {PK_OPTION("repair", STRING, struct settings, repair), .value = "FILE",
     .help = "write the profile with the locations, names and checksums recovered"},
    {PK_OPTION("max-stale", PERCENT, struct settings, max_stale), .value = "PERCENT",
     .help = "exit 3 if more of the samples are stale before matching"},
    {0},
};

#ifdef HAVE_BINARIES

enum { DEFAULT_TEXT_ROWS = 10 };

static struct pk_error *report(const struct pk_invocation *invocation,
                               const struct pk_staleness *staleness)
{
    struct pk_staleness_report how = {invocation->report_format, invocation->topn,
                                      invocation->patterns.demangle, invocation->detail};
    if (how.topn == PK_UNSET && how.format == PK_REPORT_TEXT)
        how.topn = DEFAULT_TEXT_ROWS;
    struct pk_output output;
    PK_TRY(pk_cli_open_report(invocation, &output));
    pk_report_staleness(&output, staleness, &how);
    return pk_output_close(&output, NULL);
}

static struct pk_error *repair(struct pk_invocation *invocation, const char *path,
                               struct pk_profile *profile, const struct pk_staleness *staleness,
                               const struct pk_encoding *encoding)
{
    pk_profile_repair(profile, staleness->matching);
    PK_TRY(pk_profile_resolve_checksums(profile, PK_HEAVIEST_CHECKSUM, invocation->log));
    PK_TRY(pk_cli_write(invocation, profile, path, encoding));
    uint64_t dropped = staleness->figures[PK_DROPPED_LINES].samples;
    if (dropped)
        pk_log_warning(invocation->log,
                       "%s: left out %s sample%s (%.3g%%) with no sure place in the binary", path,
                       pk_grouped(dropped).text, pk_plural(dropped),
                       pk_percent(dropped, staleness->samples));
    return NULL;
}

static struct pk_error *check_threshold(const struct pk_staleness *staleness, double most)
{
    if (100.0L * staleness->stale_before <= (long double)most * staleness->samples)
        return NULL;
    return pk_error_new(PK_THRESHOLD_MISSED,
                        "%.4g%% of the samples are stale, above --max-stale=%g",
                        pk_percent(staleness->stale_before, staleness->samples), most);
}

static struct pk_error *judge(struct pk_invocation *invocation, const struct settings *settings,
                              struct pk_profile *profile, const struct pk_outline *outline,
                              const struct pk_encoding *encoding)
{
    struct pk_matching matching;
    struct pk_staleness staleness;
    pk_matching_compute(&matching, profile, outline);
    pk_staleness_measure(&staleness, &matching);
    struct pk_error *error = report(invocation, &staleness);
    if (!error && settings->repair)
        error = repair(invocation, settings->repair, profile, &staleness, encoding);
    if (!error)
        error = check_threshold(&staleness, settings->max_stale);
    pk_staleness_fini(&staleness);
    pk_matching_fini(&matching);
    return error;
}

static struct pk_error *run(struct pk_invocation *invocation, void *own)
{
    const struct settings *settings = own;
    if (!settings->binary)
        return pk_usage_error(
            "stale needs --binary=FILE, the build to measure the profile against");
    if (invocation->sources.count != 1)
        return pk_usage_error("stale takes one profile");
    if (settings->repair && pk_is_standard_output(settings->repair) &&
        pk_is_standard_output(invocation->output))
        return pk_usage_error("--repair=- takes standard output; give the report a file with -o");

    struct pk_profile profile;
    struct pk_file_info info = {0};
    struct pk_outline outline = {0};
    pk_profile_init(&profile, invocation->threads);
    struct pk_error *error = pk_cli_load(invocation, invocation->sources.items, 1, &profile, &info);
    /* GCC looks samples up by line alone. */
    struct pk_outline_options wanted = {settings->binary, settings->debug_binary,
                                        .probes = profile.flags & PK_PROBES,
                                        .ignore_discriminators = info.encoding.format == PK_GCOV};
    if (!error)
        error = pk_outline_read(&outline, &wanted, invocation->log);
    if (!error)
        error = judge(invocation, settings, &profile, &outline, &info.encoding);
    pk_outline_fini(&outline);
    pk_file_info_fini(&info);
    pk_profile_fini(&profile);
    return error;
}

#else

static struct pk_error *run(struct pk_invocation *invocation PK_UNUSED, void *own PK_UNUSED)
{
    return pk_fail(
        "stale reads binaries, and this profkit was built without libelf, libdw and Zydis");
}

#endif

const struct pk_command pk_stale_command = {
    .name = "stale",
    .summary = "measure a profile against a newer build, and repair it",
    .usage = "--binary=FILE [OPTION]... PROFILE",
    .examples = "  profkit stale --binary=app app.prof\n"
                "  profkit stale --binary=app --max-stale=5 --format=json app.prof\n"
                "  profkit stale --binary=app --repair=repaired.prof app.prof\n",
    .groups = PK_READING_OPTIONS | PK_PATTERN_OPTIONS | PK_WRITING_OPTIONS | PK_REPORT_OPTIONS,
    .options = options,
    .defaults = &(const struct settings){.max_stale = 100},
    .settings_size = sizeof(struct settings),
    .run = run,
};
