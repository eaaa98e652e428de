#include "job/export.h"

#include "job/pair.h"
#include "sampleprof/export/export.h"
#include "sampleprof/export/flame.h"

static enum pk_export_format format_for(const char *path)
{
    static const struct {
        const char *suffix;
        enum pk_export_format format;
    } endings[] = {{".html", PK_EXPORT_HTML},
                   {".htm", PK_EXPORT_HTML},
                   {".pprof", PK_EXPORT_PPROF},
                   {".pb.gz", PK_EXPORT_PPROF}};
    for (size_t i = 0; path && i < PK_COUNT(endings); i++)
        if (pk_text_ends_with(pk_text_of(path), endings[i].suffix))
            return endings[i].format;
    return PK_EXPORT_FOLDED;
}

/* Stacks have no locations, so a probe-based profile can be set against a line-based one. */
static struct pk_error *load_against(struct pk_loaded_pair *loaded, struct pk_job *job,
                                     const char *title, const char *base)
{
    struct pk_options unfiltered = pk_options_without_patterns(&job->options);
    PK_TRY(pk_pair_load_side(loaded, PK_NEW, &job->sources, title, &unfiltered));
    pk_sources bases = {0};
    pk_sources_add(&bases, base, PK_RATIO_ONE);
    struct pk_error *error = pk_pair_load_side(loaded, PK_OLD, &bases, base, &unfiltered);
    pk_sources_fini(&bases);
    PK_TRY(error);
    PK_TRY(pk_pair_check_kinds(&loaded->pair, false));
    pk_pair_align(&loaded->pair);
    return pk_pair_filter(&loaded->pair, &job->options);
}

static struct pk_error *write_stacks(const struct pk_job *job, enum pk_export_format format,
                                     const struct pk_stack_tree *stacks)
{
    if (!stacks->nodes.count && !job->options.allow_empty)
        return pk_fail("there are no samples to export; --allow-empty accepts that");
    struct pk_output output;
    PK_TRY(pk_output_open(&output, job->output));
    output.is_report = format == PK_EXPORT_FOLDED;
    if (format != PK_EXPORT_FOLDED && output.is_terminal)
        return pk_output_close(&output,
                               pk_usage_error("this format is not for a terminal; use -o FILE"));

    struct pk_speller speller =
        pk_stack_tree_speller(stacks, job->report.demangle && format != PK_EXPORT_HTML);
    if (format == PK_EXPORT_FOLDED)
        pk_export_folded(&output, stacks, &speller);
    else if (format == PK_EXPORT_PPROF)
        pk_export_pprof(&output, stacks, &speller, job->options.log);
    else
        pk_report_flame_graph(&output, stacks);
    pk_speller_fini(&speller);
    return pk_output_close(&output, NULL);
}

static struct pk_error *export(struct pk_loaded_pair *loaded, struct pk_job *job, const char *title,
                               const struct pk_export_options *own)
{
    enum pk_export_format format =
        own->format == PK_EXPORT_BY_NAME ? format_for(job->output) : own->format;
    if (format == PK_EXPORT_PPROF && own->base)
        return pk_usage_error("--base does not apply to pprof: export each profile, and compare "
                              "them with pprof -normalize -diff_base");
    PK_TRY(pk_sources_expand_folders(&job->sources));
    PK_TRY(own->base ? load_against(loaded, job, title, own->base)
                     : pk_pair_load_side(loaded, PK_NEW, &job->sources, title, &job->options));
    pk_pair_check_options(loaded, format == PK_EXPORT_HTML ? PK_TO_FLAME_GRAPH : PK_TO_STACKS,
                          &job->options);
    struct pk_stack_tree stacks = pk_stack_tree_of(&loaded->pair);
    struct pk_error *error = write_stacks(job, format, &stacks);
    pk_stack_tree_fini(&stacks);
    return error;
}

struct pk_error *pk_job_export(struct pk_job *job, const struct pk_export_options *own)
{
    if (!job->sources.count)
        return pk_usage_error("no profile to export");
    struct pk_buffer title = {0};
    pk_put_string(&title, job->sources.items[0].path);
    if (job->sources.count > 1)
        pk_put_format(&title, " and %zu more", job->sources.count - 1);
    struct pk_loaded_pair loaded;
    pk_loaded_pair_init(&loaded, job->options.threads);
    struct pk_error *error = export(&loaded, job, pk_buffer_string(&title), own);
    pk_loaded_pair_fini(&loaded);
    pk_buffer_fini(&title);
    return error;
}
