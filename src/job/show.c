#include "job/show.h"

#include "instrprof/options.h"
#include "instrprof/show/llvm_show.h"
#include "sampleprof/options.h"

static struct pk_error *check_view(const struct pk_job *job, const struct pk_show_options *view)
{
    if (pk_views_chosen(view, &job->report) + (job->report.name_list != PK_LIST_NOTHING) > 1)
        return pk_usage_error("--calls, --lines, --by-function, --source and --list-names exclude "
                              "each other; give one of them");
    if (job->report.source && !job->binaries.count)
        return pk_usage_error("--source needs --binary=FILE, the program that was profiled");
    if (job->report.name_list && job->report.format != PK_REPORT_TEXT &&
        job->report.format != PK_REPORT_TSV)
        return pk_usage_error("--list-names writes only text or TSV");
    return NULL;
}

struct pk_error *pk_job_identify_shown(struct pk_job *job, unsigned accepted,
                                       struct pk_identity *identity)
{
    PK_TRY(check_view(job, &job->options.sampleprof->show));
    if (job->sources.count != 1)
        return pk_usage_error("show takes one file, or - for standard input; merge several first");
    return pk_job_identify(identity, &job->sources, accepted, &job->options);
}

static unsigned needs_met_by(const struct pk_show_options *view,
                             const struct pk_report_options *report, const char *binary)
{
    bool has_locations = view->lines || report->source ||
                         (report->detail && !report->name_list && !pk_views_chosen(view, report));
    return (view->calls.count ? PK_NEEDS_ANY_PATTERN : 0U) |
           (has_locations ? PK_NEEDS_LOCATIONS : 0U) | (binary ? PK_NEEDS_BINARY : 0U) |
           (report->source ? PK_NEEDS_SOURCE_VIEW : 0U);
}

static struct pk_error *show(struct pk_any_profile *profile, struct pk_job *job,
                             const struct pk_identity *identity)
{
    const struct pk_show_options *view = &job->options.sampleprof->show;
    const char *binary;
    PK_TRY(pk_job_only_binary(job, &binary));
    job->options.needs_met |= needs_met_by(view, &job->report, binary);
    job->options.measures_whole = true;
    PK_TRY(pk_job_load_as(profile, &job->sources, identity, &job->options));
    PK_TRY(pk_job_check_options(
        profile, job->report.name_list ? PK_TO_NAME_LIST : pk_report_output_id(&job->report),
        &job->options));
    const struct pk_kind *kind = profile->kind;
    if (kind->is_empty && kind->is_empty(profile->data) && !job->options.allow_empty)
        return pk_fail("the result is empty: %s", job->options.filter
                                                      ? "the patterns leave nothing to show"
                                                      : "the input has no records");
    struct pk_output output;
    PK_TRY(pk_open_report(&output, job->output));
    if (job->report.name_list && job->report.format == PK_REPORT_TSV)
        pk_put_string(&output.buffer, job->report.name_list == PK_LIST_PATHS ? "path\n" : "name\n");
    struct pk_showing showing = {job->sources.items->path, &output, &job->report, &job->options,
                                 binary};
    return pk_output_close(&output, kind->show(profile->data, &showing));
}

struct pk_error *pk_job_show(struct pk_job *job, const struct pk_identity *identity)
{
    struct pk_any_profile profile = {0};
    struct pk_error *error = show(&profile, job, identity);
    pk_any_profile_fini(&profile);
    return error;
}

static struct pk_error *show_like_llvm(struct pk_any_profile *profile, struct pk_job *job,
                                       const struct pk_identity *identity,
                                       const struct pk_llvm_show_options *parts)
{
    job->options.llvm_report = parts;
    job->options.needs_met |= parts->summary ? PK_NEEDS_CUTOFF_TABLE : 0U;
    PK_TRY(pk_job_load_as(profile, &job->sources, identity, &job->options));
    if (!profile->kind->show_like_llvm)
        return pk_usage_error("llvm-profdata has no layout for a %s", profile->kind->name);
    PK_TRY(pk_job_check_options(profile, parts->sections ? PK_TO_SECTION_TABLE : PK_TO_LLVM_REPORT,
                                &job->options));
    return profile->kind->show_like_llvm(profile->data, job->options.llvm_output, parts,
                                         &job->options);
}

struct pk_error *pk_job_show_like_llvm(struct pk_job *job, const struct pk_identity *identity,
                                       const struct pk_llvm_show_options *parts)
{
    if (parts->format != PK_REPORT_TEXT && parts->format != PK_REPORT_JSON)
        return pk_usage_error(
            "llvm-profdata's layout has no YAML or TSV; use profkit show --format");
    struct pk_output output;
    PK_TRY(pk_open_report(&output, job->output));
    job->options.llvm_output = &output;
    struct pk_any_profile profile = {0};
    struct pk_error *error = show_like_llvm(&profile, job, identity, parts);
    pk_any_profile_fini(&profile);
    job->options.llvm_output = NULL;
    return pk_output_close(&output, error);
}

struct pk_error *pk_job_show_correlation(struct pk_job *job,
                                         const struct pk_llvm_show_options *parts)
{
    const pk_strings *paths = &job->options.instrprof->correlation.debug_info;
    if (paths->count > 1)
        return pk_usage_error("show lists the functions of one --debug-info=FILE at a time");
    struct pk_output output;
    PK_TRY(pk_open_report(&output, job->output));
    return pk_output_close(&output, pk_show_correlation(&output, *pk_vector_last(paths), parts));
}
