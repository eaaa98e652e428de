#include "job/stale.h"

#include "sampleprof/kind.h"
#include "sampleprof/transform/transform.h"
#include "stale/report.h"

enum { SCREEN_FUNCTIONS = 10 };

static struct pk_error *report(const struct pk_job *job, const struct pk_staleness *staleness)
{
    struct pk_staleness_report how = {job->report.format, job->report.topn, job->report.demangle,
                                      job->report.detail};
    if (how.topn == PK_UNSET && how.format == PK_REPORT_TEXT)
        how.topn = SCREEN_FUNCTIONS;
    struct pk_output output;
    PK_TRY(pk_open_report(&output, job->output));
    pk_report_staleness(&output, staleness, &how);
    return pk_output_close(&output, NULL);
}

static struct pk_error *repair(struct pk_any_profile *profile, const struct pk_staleness *staleness,
                               const char *path, const struct pk_options *options)
{
    struct pk_sampleprof *sampleprof = profile->data;
    uint64_t before = pk_profile_total(&sampleprof->profile),
             dropped = staleness->figures[PK_DROPPED_LINES].samples;
    pk_profile_repair(&sampleprof->profile, staleness->matching);
    struct pk_loss loss = {
        PK_LOSS_REPAIR, .is_asked = true,
        .total = pk_saturating_subtract(before, pk_profile_total(&sampleprof->profile)),
        .percent = pk_percent(dropped, staleness->samples), .file = path};
    if (dropped)
        pk_note_loss_of(options->ledger, loss, "%s", pk_grouped(dropped).text);
    pk_profile_end_conflicts(&sampleprof->profile, PK_HEAVIEST_CHECKSUM, options->ledger);
    return pk_job_write(profile, path, options);
}

static struct pk_error *judge(struct pk_any_profile *profile, const struct pk_build *build,
                              const struct pk_job *job, const struct pk_stale_options *own)
{
    struct pk_sampleprof *sampleprof = profile->data;
    struct pk_matching matching;
    struct pk_staleness staleness;
    pk_matching_compute(&matching, &sampleprof->profile, build);
    pk_staleness_measure(&staleness, &matching);
    struct pk_error *error = report(job, &staleness);
    if (!error && own->repair)
        error = repair(profile, &staleness, own->repair, &job->options);
    if (!error)
        error = pk_check_max_stale(staleness.stale_before, staleness.samples, own->max_stale);
    pk_staleness_fini(&staleness);
    pk_matching_fini(&matching);
    return error;
}

static struct pk_error *measure(struct pk_any_profile *profile, struct pk_job *job,
                                const struct pk_stale_options *own)
{
    const char *binary;
    PK_TRY(pk_job_only_binary(job, &binary));
    PK_TRY(pk_job_load(profile, &job->sources, PK_SAMPLEPROF, &job->options));
    unsigned outputs = pk_report_output_id(&job->report);
    if (own->repair)
        outputs |= PK_TO(profile->kind->choose_format(profile->data, own->repair, &job->options));
    PK_TRY(pk_job_check_options(profile, outputs, &job->options));

    struct pk_sampleprof *sampleprof = profile->data;
    /* Functions are matched by name alone, and may have moved to other files. */
    size_t with_origins = pk_profile_drop_origins(&sampleprof->profile);
    if (with_origins && own->repair)
        pk_note_loss(job->options.ledger,
                     (struct pk_loss){PK_LOSS_SOURCE_FILES, .is_asked = true, .unit = "function",
                                      .records = with_origins,
                                      .cause = "a repair keeps no source files or timestamps"});
    /* GCC looks samples up by line alone. */
    struct pk_build_options wanted = {
        binary, own->debug_binary, .probes = sampleprof->profile.flags & PK_PROBES,
        .ignore_discriminators = sampleprof->info.encoding.format == PK_GCOV,
        .naming = pk_naming_of(sampleprof->info.encoding)};
    struct pk_build build = {0};
    struct pk_error *error = pk_build_read(&build, &wanted, job->options.log);
    if (!error)
        error = judge(profile, &build, job, own);
    pk_build_fini(&build);
    return error;
}

struct pk_error *pk_job_stale(struct pk_job *job, const struct pk_stale_options *own)
{
    if (!job->binaries.count)
        return pk_usage_error(
            "stale needs --binary=FILE, the build to measure the profile against");
    if (job->sources.count != 1)
        return pk_usage_error("stale takes one profile");
    if (own->repair && pk_is_standard_output(own->repair) && pk_is_standard_output(job->output))
        return pk_usage_error("--repair=- takes standard output; give the report a file with -o");
    if (pk_is_same_destination(own->repair, job->output))
        return pk_usage_error("%s: --repair and -o name the same file", own->repair);
    struct pk_any_profile profile = {0};
    struct pk_error *error = measure(&profile, job, own);
    pk_any_profile_fini(&profile);
    return error;
}
