#include "job/merge.h"

#include "load/kinds.h"
#include "load/load.h"
#include "object/compiler.h"

static struct pk_error *list_inputs(const pk_sources *sources)
{
    struct pk_output output;
    PK_TRY(pk_open_report(&output, NULL));
    for (size_t i = 0; i < sources->count; i++) {
        pk_put_weight(&output.buffer, sources->items[i].weight);
        pk_put_format(&output.buffer, ",%s\n", sources->items[i].path);
    }
    return pk_output_close(&output, NULL);
}

static unsigned kinds_that_add(void)
{
    unsigned kinds = 0;
    for (const struct pk_kind *const *kind = pk_kinds; *kind; kind++)
        kinds |= (*kind)->add ? (*kind)->id : 0U;
    return kinds;
}

static struct pk_error *print_weights(const struct pk_ratio *weights, const bool *skipped,
                                      size_t count)
{
    struct pk_output output;
    PK_TRY(pk_open_report(&output, NULL));
    for (size_t i = 0; i < count; i++) {
        if (skipped[i])
            pk_put_string(&output.buffer, "skipped");
        else
            pk_put_weight(&output.buffer, weights[i]);
        pk_put_char(&output.buffer, '\n');
    }
    return pk_output_close(&output, NULL);
}

static struct pk_error *list_weights(struct pk_job *job)
{
    struct pk_identity identity;
    PK_TRY(pk_job_identify(&identity, &job->sources, kinds_that_add(), &job->options));
    size_t count = job->sources.count;
    struct pk_ratio *weights = pk_alloc(count, sizeof *weights);
    bool *skipped = pk_alloc(count, sizeof *skipped);
    struct pk_error *error = pk_weigh(&job->sources, &identity, &job->options, weights, skipped);
    if (!error)
        error = print_weights(weights, skipped, count);
    free(skipped);
    free(weights);
    return error;
}

/* Unless a release is named, the output must suit the compilers of all the builds. */
static struct pk_error *take_release_of_builds(struct pk_options *options)
{
    uint64_t oldest = 0, release;
    for (size_t i = 0; i < options->for_binaries.count; i++) {
        PK_TRY(pk_read_llvm_release(options->for_binaries.items[i], &release));
        oldest = pk_least_known(oldest, release);
    }
    if (!options->llvm_release)
        options->llvm_release = oldest;
    return NULL;
}

struct pk_error *pk_job_merge(struct pk_job *job, const struct pk_merge_options *own)
{
    if (job->sources.count == 0)
        return pk_usage_error("no input files; name some, or - for standard input");
    PK_TRY(pk_job_find_inputs(job));
    if (own->lists_inputs)
        return list_inputs(&job->sources);
    if (own->lists_weights)
        return list_weights(job);

    PK_TRY(take_release_of_builds(&job->options));
    struct pk_any_profile profile = {0};
    struct pk_error *error = pk_job_load(&profile, &job->sources, kinds_that_add(), &job->options);
    if (!error)
        error = pk_job_write(&profile, job->output, &job->options);
    pk_any_profile_fini(&profile);
    return error;
}
