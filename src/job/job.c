#include "job/job.h"

#include "load/load.h"
#include "load/names_from.h"
#include "pattern/filter.h"

void pk_any_profile_fini(struct pk_any_profile *profile)
{
    if (profile->data)
        profile->kind->destroy(profile->data);
    *profile = (struct pk_any_profile){0};
}

struct pk_error *pk_job_find_inputs(struct pk_job *job)
{
    PK_TRY(pk_sources_expand_folders(&job->sources));
    const struct pk_source *old = pk_sources_find_output(&job->sources, job->output);
    if (old && job->options.sums_own_output)
        pk_log_warning(job->options.log,
                       "%s is both the output and among the inputs, so its counts are added again",
                       old->path);
    else if (old)
        return pk_usage_error("%s is the output, but lies among the inputs, so a retry would count "
                              "it twice; write the output elsewhere, "
                              "or to add to it on purpose, move it out and name it as an input",
                              old->path);
    old = job->loss_report ? pk_sources_find_output(&job->sources, job->loss_report) : NULL;
    return old ? pk_usage_error(
                     "%s is the file of --report, but lies among the inputs; write it elsewhere",
                     old->path)
               : NULL;
}

struct pk_error *pk_job_only_binary(const struct pk_job *job, const char **path)
{
    *path = job->binaries.count ? job->binaries.items[0] : NULL;
    for (size_t i = 1; i < job->binaries.count; i++)
        if (strcmp(job->binaries.items[i], job->binaries.items[0]) != 0)
            return pk_usage_error("--binary takes one file, but is given both %s and %s; leave out "
                                  "one of them",
                                  *path, job->binaries.items[i]);
    return NULL;
}

struct pk_error *pk_check_max_stale(uint64_t stale, uint64_t total, double most)
{
    if (100.0L * stale <= (long double)most * total)
        return NULL;
    return pk_error_new(PK_THRESHOLD_MISSED, "%.4g%% of the total is stale, above --max-stale=%g",
                        pk_percent(stale, total), most);
}

struct pk_error *pk_job_edit(struct pk_any_profile *profile, const struct pk_options *options)
{
    const struct pk_kind *kind = profile->kind;
    if (kind->needs_met)
        profile->needs_met |= kind->needs_met(profile->data, options);
    struct pk_names known = {0};
    pk_progress_begin(pk_log_progress(options->log), "Sorting", 0);
    struct pk_error *error = pk_read_known_names(&known, options);
    if (!error)
        error = kind->edit(profile->data, options->names_from.count ? &known : NULL, options);
    pk_progress_end(pk_log_progress(options->log));
    pk_names_fini(&known);
    return error;
}

struct pk_error *pk_job_report_patterns(const struct pk_options *options)
{
    return options->filter ? pk_filter_report(options->filter, options->log) : NULL;
}

struct pk_error *pk_job_identify(struct pk_identity *identity, pk_sources *sources,
                                 unsigned accepted, const struct pk_options *options)
{
    PK_TRY(pk_identify(sources, accepted, options, identity));
    return pk_given_options_require_kind(options->given, identity->kind->id, identity->kind->name);
}

struct pk_error *pk_job_read_as(struct pk_any_profile *profile, pk_sources *sources,
                                const struct pk_identity *identity,
                                const struct pk_options *options)
{
    profile->kind = identity->kind;
    profile->needs_met = identity->kind->id == PK_RECORDING ? 0 : PK_NEEDS_PROFILE_INPUTS;
    return pk_load(sources, identity, options, &profile->data);
}

struct pk_error *pk_job_load_as(struct pk_any_profile *profile, pk_sources *sources,
                                const struct pk_identity *identity,
                                const struct pk_options *options)
{
    PK_TRY(pk_job_read_as(profile, sources, identity, options));
    if (!profile->kind->edit)
        return NULL;
    PK_TRY(pk_job_edit(profile, options));
    return pk_job_report_patterns(options);
}

struct pk_error *pk_job_load(struct pk_any_profile *profile, pk_sources *sources, unsigned accepted,
                             const struct pk_options *options)
{
    struct pk_identity identity;
    PK_TRY(pk_job_identify(&identity, sources, accepted, options));
    return pk_job_load_as(profile, sources, &identity, options);
}

struct pk_error *pk_job_check_options(const struct pk_any_profile *profile, unsigned outputs,
                                      const struct pk_options *options)
{
    struct pk_situation situation = {profile->kind->id, outputs,
                                     profile->needs_met | options->needs_met};
    return pk_given_options_check(options->given, situation, options->log);
}

struct pk_error *pk_job_check_ending(const char *path, enum pk_kind_id kind, enum pk_format format,
                                     const struct pk_options *options)
{
    const struct pk_ending *ending = pk_ending_of(path);
    if (!ending->kinds ||
        (ending->kinds & kind && (ending->format == PK_FORMAT_UNSET || ending->format == format)))
        return NULL;
    if (options->format == PK_FORMAT_UNSET)
        return pk_usage_error("%s: this profile cannot be what a name that ends in %s promises; "
                              "choose one that ends in %s",
                              path, ending->suffix, pk_ending_for(format));
    pk_log_warning(
        options->log,
        "%s: written in the %s format, which is not what a name that ends in %s promises", path,
        pk_format_name(format), ending->suffix);
    return NULL;
}

static struct pk_error *write_into(struct pk_output *output, struct pk_any_profile *profile,
                                   const char *path, const struct pk_options *options)
{
    if (profile->kind->prepare)
        PK_TRY(profile->kind->prepare(profile->data, output, path, options));
    PK_TRY(pk_ledger_judge(options->ledger));
    if (output->is_terminal)
        pk_progress_end(pk_log_progress(options->log));
    return profile->kind->write(profile->data, output);
}

struct pk_error *pk_job_write(struct pk_any_profile *profile, const char *path,
                              const struct pk_options *options)
{
    const struct pk_kind *kind = profile->kind;
    enum pk_format format = kind->choose_format(profile->data, path, options);
    PK_TRY(pk_job_check_options(profile, PK_TO(format), options));
    if (kind->is_empty(profile->data) && !options->allow_empty)
        return pk_fail("the result is empty, so nothing was written; --allow-empty accepts that");
    PK_TRY(pk_job_check_ending(path, kind->id, format, options));

    struct pk_output output;
    PK_TRY(pk_output_open(&output, path));
    output.compressor.threads = options->threads;
    if (options->never_compresses)
        output.compressor.compression = PK_UNCOMPRESSED;
    if (output.is_terminal && !pk_format_is_text(format))
        return pk_output_close(&output, pk_usage_error("a binary profile does not go to a "
                                                       "terminal; use -o FILE or --text"));
    pk_progress_begin(pk_log_progress(options->log), "Writing", 0);
    struct pk_error *error = pk_output_close(&output, write_into(&output, profile, path, options));
    pk_progress_end(pk_log_progress(options->log));
    return error;
}

struct pk_error *pk_open_report(struct pk_output *output, const char *path)
{
    PK_TRY(pk_output_open(output, path));
    output->is_report = true;
    return NULL;
}
