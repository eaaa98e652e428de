#include "job/merge.h"

#include "load/kinds.h"

/* The denominator of a weight that was typed is a power of ten. */
static void put_weight(struct pk_buffer *out, struct pk_ratio weight)
{
    int decimals = 0;
    for (uint64_t unit = weight.denominator; unit > 1; unit /= 10)
        decimals++;
    pk_put_decimal(out, weight.numerator / weight.denominator);
    if (decimals)
        pk_put_format(out, ".%0*" PRIu64, decimals, weight.numerator % weight.denominator);
}

static struct pk_error *list_inputs(const pk_sources *sources)
{
    struct pk_output output;
    PK_TRY(pk_open_report(&output, NULL));
    for (size_t i = 0; i < sources->count; i++) {
        put_weight(&output.buffer, sources->items[i].weight);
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

struct pk_error *pk_job_merge(struct pk_job *job, const struct pk_merge_options *own)
{
    if (job->sources.count == 0)
        return pk_usage_error("no input files; name some, or - for standard input");
    PK_TRY(pk_sources_expand_folders(&job->sources));
    if (own->lists_inputs)
        return list_inputs(&job->sources);

    struct pk_any_profile profile = {0};
    job->options.takes_packed = true;
    struct pk_error *error = pk_job_load(&profile, &job->sources, kinds_that_add(), &job->options);
    if (!error)
        error = pk_job_write(&profile, job->output, &job->options);
    pk_any_profile_fini(&profile);
    return error;
}
