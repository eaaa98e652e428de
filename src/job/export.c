#include "job/export.h"

#include "job/coverage.h"
#include "job/pair.h"
#include "sampleprof/export/export.h"
#include "sampleprof/export/flame.h"
#include "sampleprof/export/linker.h"
#include "sampleprof/query/locate.h"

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
        if (pk_text_ends_with(pk_text_of(path), endings[i].suffix) ||
            pk_path_has_ending(path, endings[i].suffix))
            return endings[i].format;
    return PK_EXPORT_COLLAPSED;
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
    PK_TRY(pk_pair_check_kinds(&loaded->pair, PK_CONTEXTS));
    pk_pair_align(&loaded->pair);
    pk_pair_match_names(&loaded->pair, &job->options);
    return pk_pair_filter(&loaded->pair, &job->options);
}

static bool has_counts(const struct pk_profile_pair *pair)
{
    struct pk_unpacker unpacker = {0};
    bool found = false;
    for (int side = 0; side < PK_SIDES; side++)
        for (size_t i = 0; i < pair->sides[side].functions.count && !found; i++)
            found = pk_body_max_count(pk_unpack(&unpacker, &pair->sides[side].functions.items[i]));
    pk_unpacker_fini(&unpacker);
    return found;
}

static struct pk_error *write_pprof(struct pk_output *output, struct pk_profile *profile,
                                    const struct pk_job *job, struct pk_binary_paths paths)
{
    struct pk_source_map sources = {0};
    struct pk_log *log = job->options.log;
    struct pk_error *error = paths.binary ? pk_profile_locate(&sources, profile, paths, log) : NULL;
    if (!error)
        pk_export_pprof(output, profile, paths.binary ? &sources : NULL, job->report.demangle, log);
    pk_source_map_fini(&sources);
    return error;
}

static void write_stacks(struct pk_output *output, const struct pk_profile_pair *pair,
                         enum pk_export_format format, bool demangle)
{
    struct pk_stack_tree stacks = pk_stack_tree_of(
        pair->paths[PK_OLD] ? &pair->sides[PK_OLD] : NULL, &pair->sides[PK_NEW], pair->paths);
    stacks.former_names = pair->former_names;
    if (format == PK_EXPORT_COLLAPSED) {
        struct pk_speller speller = pk_stack_tree_speller(&stacks, demangle);
        pk_export_collapsed(output, &stacks, &speller);
        pk_speller_fini(&speller);
    } else {
        pk_report_flame_graph(output, &stacks);
    }
    pk_stack_tree_fini(&stacks);
}

static bool is_for_linker(enum pk_export_format format)
{
    return format == PK_EXPORT_CALL_GRAPH || format == PK_EXPORT_SYMBOL_ORDER;
}

static struct pk_error *write_export(struct pk_profile_pair *pair, const struct pk_job *job,
                                     enum pk_export_format format, struct pk_binary_paths paths)
{
    if (!has_counts(pair) && !job->options.allow_empty)
        return pk_fail("there are no line counts to export; --allow-empty accepts that");
    struct pk_output output;
    PK_TRY(pk_output_open(&output, job->output));
    output.compressor.threads = job->options.threads;
    output.is_report = format == PK_EXPORT_COLLAPSED || is_for_linker(format);
    struct pk_error *error = NULL;
    if (!output.is_report && output.is_terminal)
        error = pk_usage_error("this format is not for a terminal; use -o FILE");
    else if (format == PK_EXPORT_PPROF)
        error = write_pprof(&output, &pair->sides[PK_NEW], job, paths);
    else if (is_for_linker(format))
        error = pk_export_for_linker(&output, &pair->sides[PK_NEW],
                                     &(struct pk_linker_export){format == PK_EXPORT_CALL_GRAPH
                                                                    ? PK_CALL_GRAPH_FILE
                                                                    : PK_SYMBOL_ORDER_FILE,
                                                                paths, job->options.allow_empty},
                                     job->options.ledger);
    else
        write_stacks(&output, pair, format, job->report.demangle);
    return pk_output_close(&output, error);
}

static struct pk_error *export(struct pk_loaded_pair *loaded, struct pk_job *job, const char *title,
                               const struct pk_export_options *own)
{
    enum pk_export_format format =
        own->format == PK_EXPORT_BY_NAME ? format_for(job->output) : own->format;
    if (format == PK_EXPORT_PPROF && own->base)
        return pk_usage_error("--base does not apply to pprof: export each profile, and compare "
                              "them with pprof -normalize -diff_base");
    if (is_for_linker(format) && own->base)
        return pk_usage_error("--base does not apply to a file for the linker");
    struct pk_binary_paths paths = {.debug_binary = own->debug_binary};
    PK_TRY(pk_job_only_binary(job, &paths.binary));
    PK_TRY(pk_job_find_inputs(job));
    PK_TRY(own->base ? load_against(loaded, job, title, own->base)
                     : pk_pair_load_side(loaded, PK_NEW, &job->sources, title, &job->options));
    static const unsigned outputs[] = {[PK_EXPORT_COLLAPSED] = PK_TO_COLLAPSED_STACKS,
                                       [PK_EXPORT_PPROF] = PK_TO_PPROF,
                                       [PK_EXPORT_HTML] = PK_TO_FLAME_GRAPH,
                                       [PK_EXPORT_CALL_GRAPH] = PK_TO_LINKER,
                                       [PK_EXPORT_SYMBOL_ORDER] = PK_TO_LINKER};
    job->options.needs_met |=
        (paths.binary ? PK_NEEDS_BINARY : 0U) | (own->base ? PK_NEEDS_BASE : 0U);
    PK_TRY(pk_pair_check_options(loaded, outputs[format], &job->options));
    return write_export(&loaded->pair, job, format, paths);
}

struct pk_error *pk_job_export(struct pk_job *job, const struct pk_export_options *own)
{
    if (!job->sources.count)
        return pk_usage_error("no profile to export");
    bool is_coverage = own->format == PK_EXPORT_LCOV;
    if (own->format == PK_EXPORT_BY_NAME && format_for(job->output) == PK_EXPORT_COLLAPSED)
        PK_TRY(pk_job_wants_coverage(job, PK_SAMPLEPROF, &is_coverage));
    if ((is_coverage || own->format == PK_EXPORT_COVER_SET) && own->base)
        return pk_usage_error("--base does not apply to coverage; use 'profkit diff --binary'");
    if (is_coverage || own->format == PK_EXPORT_COVER_SET)
        return is_coverage ? pk_job_export_lcov(job) : pk_job_export_cover_set(job);
    struct pk_buffer title = {0};
    pk_put_sources_title(&title, &job->sources);
    struct pk_loaded_pair loaded;
    pk_loaded_pair_init(&loaded, job->options.threads);
    struct pk_error *error = export(&loaded, job, pk_buffer_string(&title), own);
    pk_loaded_pair_fini(&loaded);
    pk_buffer_fini(&title);
    return error;
}
