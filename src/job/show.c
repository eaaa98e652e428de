#include "job/show.h"

#include "load/kinds.h"

static struct pk_error *load(struct pk_any_profile *profile, struct pk_job *job, unsigned accepted)
{
    if (job->sources.count != 1)
        return pk_usage_error("show takes one file, or - for standard input; merge several first");
    return pk_job_load(profile, &job->sources, accepted, &job->options);
}

static struct pk_error *show(struct pk_any_profile *profile, struct pk_job *job)
{
    PK_TRY(load(profile, job, PK_ANY_KIND));
    pk_job_check_options(profile, pk_report_output_id(&job->report), &job->options);
    const struct pk_kind *kind = profile->kind;
    if (kind->is_empty && kind->is_empty(profile->data) && !job->options.allow_empty)
        return pk_fail("the result is empty: the patterns leave nothing to show");
    struct pk_output output;
    PK_TRY(pk_open_report(&output, job->output));
    kind->show(profile->data, job->sources.items->path, &output, &job->report);
    return pk_output_close(&output, NULL);
}

struct pk_error *pk_job_show(struct pk_job *job)
{
    struct pk_any_profile profile = {0};
    struct pk_error *error = show(&profile, job);
    pk_any_profile_fini(&profile);
    return error;
}

static struct pk_error *show_like_llvm(struct pk_any_profile *profile, struct pk_job *job,
                                       const struct pk_llvm_show_options *parts, unsigned accepted)
{
    if (parts->format == PK_REPORT_YAML)
        return pk_usage_error("llvm-profdata's layout has no YAML; use profkit show --format=yaml");
    PK_TRY(load(profile, job, accepted));
    if (!profile->kind->show_like_llvm)
        return pk_usage_error("llvm-profdata has no layout for a %s", profile->kind->name);
    pk_job_check_options(profile, parts->sections ? PK_TO_SECTION_TABLE : PK_TO_LLVM_LAYOUT,
                         &job->options);
    struct pk_output output;
    PK_TRY(pk_open_report(&output, job->output));
    return pk_output_close(
        &output, profile->kind->show_like_llvm(profile->data, &output, parts, &job->options));
}

struct pk_error *pk_job_show_like_llvm(struct pk_job *job, const struct pk_llvm_show_options *parts,
                                       unsigned accepted)
{
    struct pk_any_profile profile = {0};
    struct pk_error *error = show_like_llvm(&profile, job, parts, accepted);
    pk_any_profile_fini(&profile);
    return error;
}
