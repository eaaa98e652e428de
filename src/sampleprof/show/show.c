#include "sampleprof/show/show.h"

#include "sampleprof/query/locate.h"
#include "sampleprof/show/views.h"

static struct pk_error *find_calls(pk_call_nodes *nodes, const struct pk_profile *profile,
                                   const pk_strings *patterns, const struct pk_options *options)
{
    struct pk_filter_options wanted = {.lists[PK_KEEPING].patterns = *patterns,
                                       .keep_option = "--calls",
                                       .anywhere = true,
                                       .demangle = options->patterns->demangle,
                                       .require_match = options->patterns->require_match};
    struct pk_filter *filter;
    PK_TRY(pk_filter_new(&filter, &wanted));
    struct pk_error *error = pk_find_calls(nodes, profile, filter);
    if (!error)
        error = pk_filter_report(filter, options->log);
    if (!error && !nodes->count && !options->allow_empty)
        error = pk_fail("the result is empty: --calls matches no function");
    pk_filter_free(filter);
    return error;
}

static void show_records(struct pk_view *view)
{
    if (view->document) {
        pk_document_records(view);
        return;
    }
    pk_show_overview(view);
    if (view->report->detail)
        pk_show_trees(view);
    else
        pk_show_hottest_records(view);
}

static void show_view(struct pk_view *view, const pk_call_nodes *calls)
{
    const struct pk_show_options *options = view->options;
    if (options->calls.count)
        pk_show_calls(view, calls);
    else if (options->lines)
        pk_show_lines(view);
    else if (options->by_function)
        pk_show_functions(view);
    else if (view->report->source)
        pk_show_source(view);
    else if (view->report->name_list)
        pk_show_name_list(view);
    else
        show_records(view);
}

static void write_view(struct pk_view *view, const pk_call_nodes *calls)
{
    if (view->report->format == PK_REPORT_TEXT || view->report->name_list) {
        show_view(view, calls);
        pk_put_notes(&view->output->buffer, &view->style, &view->notes);
        return;
    }
    view->document = pk_document_new(view->output, view->report->format);
    pk_document_map(view->document, NULL);
    pk_show_overview(view);
    show_view(view, calls);
    pk_document_end(view->document);
    pk_document_free(view->document);
}

struct pk_error *pk_show(const struct pk_shown_profile *shown, const struct pk_showing *showing,
                         const struct pk_show_options *options)
{
    struct pk_profile *profile = shown->profile;
    struct pk_source_map sources = {0};
    pk_call_nodes calls = {0};
    struct pk_error *error = NULL;
    if (showing->binary)
        error = pk_profile_locate(&sources, profile,
                                  (struct pk_binary_paths){showing->binary, options->debug_binary},
                                  showing->options->log);
    if (!error && options->calls.count)
        error = find_calls(&calls, profile, &options->calls, showing->options);
    if (!error) {
        struct pk_view view = {
            .profile = profile,
            .info = shown->info,
            .path = showing->path,
            .is_selection = shown->whole,
            .selected = pk_profile_stats_of(profile),
            .sources = showing->binary ? &sources : NULL,
            .report = showing->report,
            .options = options,
            .log = showing->options->log,
            .output = showing->output,
            .style = pk_style_for(showing->output),
            .speller = pk_printable_speller(&profile->names, showing->report->demangle)};
        view.whole = shown->whole ? *shown->whole : view.selected;
        write_view(&view, &calls);
        pk_speller_fini(&view.speller);
    }
    pk_call_nodes_fini(&calls);
    pk_source_map_fini(&sources);
    return error;
}
