/* The file as a whole, and its hottest records. */
#include "report/hot_table.h"
#include "sampleprof/show/views.h"

static const char *kind_of(const struct pk_profile *profile)
{
    return profile->flags & PK_PROBES ? "probe-based" : "line-based";
}

static const char *record_noun(const struct pk_profile *profile)
{
    return profile->flags & PK_CONTEXTS ? "context" : "function";
}

static pk_strings flags_of(const struct pk_view *view, const struct pk_profile_stats *stats)
{
    pk_strings flags = {0};
    pk_list_flags(&flags, view->profile->flags);
    if (stats->census.vtables)
        *pk_vector_add(&flags) = "vtables";
    if (view->info->encoding.compressed)
        *pk_vector_add(&flags) = "compressed";
    if (view->info->encoding.split)
        *pk_vector_add(&flags) = "split";
    return flags;
}

struct gcov_version {
    const char *word; /* as --gcov-version takes it */
    const char *readers;
};

static struct gcov_version gcov_version_of(const struct pk_view *view)
{
    static const struct gcov_version versions[] = {
        {"llvm", "clang"}, {"1", "GCC 11 and older"}, {"2", "GCC 12 to 15"}, {"3", "GCC 16"}};
    uint32_t version = view->info->encoding.gcov_version;
    return versions[version < PK_COUNT(versions) ? version : 0];
}

static void put_file(const struct pk_view *view)
{
    struct pk_buffer *out = &view->output->buffer;
    pk_put_path(out, &view->style, view->path);
    pk_put_label(out, &view->style, "Format");
    pk_put_string(out, pk_format_name(view->info->encoding.format));
    if (view->info->encoding.format == PK_GCOV)
        pk_put_format(out, " version %s (for %s)", gcov_version_of(view).word,
                      gcov_version_of(view).readers);
    pk_put_counted(out, ", ", view->info->size, "byte");
    pk_put_label(out, &view->style, "Kind");
    pk_put_string(out, kind_of(view->profile));
    pk_put_label(out, &view->style, "Flags");
    pk_strings flags = flags_of(view, &view->whole);
    pk_put_words(out, &flags);
    pk_vector_fini(&flags);
}

static void put_contents(const struct pk_view *view)
{
    struct pk_buffer *out = &view->output->buffer;
    const struct pk_profile_stats *whole = &view->whole, *selected = &view->selected;
    pk_put_label(out, &view->style, "Records");
    pk_put_counted(out, "", whole->functions, record_noun(view->profile));
    pk_put_counted(out, ", ", whole->census.inlinees, "inlinee");
    pk_put_counted(out, ", ", whole->census.lines,
                   view->profile->flags & PK_PROBES ? "probe" : "line");
    pk_put_counted(out, ", ", whole->census.targets, "call target");
    if (pk_names_count(&view->profile->symbols)) {
        pk_put_label(out, &view->style, "Symbol list");
        pk_put_counted(out, "", pk_names_count(&view->profile->symbols), "name");
    }
    pk_put_label(out, &view->style, "Total");
    pk_put_string(out, pk_grouped(whole->total).text);
    pk_put_label(out, &view->style, "Line counts");
    pk_put_string(out, pk_grouped(whole->line_counts).text);
    pk_put_label(out, &view->style, "Thresholds");
    pk_put_format(out, "a line count is hot from %s, and cold up to %s",
                  pk_grouped(whole->hot_threshold).text, pk_grouped(whole->cold_threshold).text);
    if (view->is_selection) {
        pk_put_label(out, &view->style, "Selected");
        pk_put_counted(out, "", selected->functions, record_noun(view->profile));
        pk_put_format(out, ", with %.2f%% of the total and %.2f%% of the line counts",
                      pk_percent(selected->total, whole->total),
                      pk_percent(selected->line_counts, whole->line_counts));
    }
    pk_put_char(out, '\n');
}

static void document_thresholds(struct pk_document *document, const struct pk_profile_stats *stats)
{
    pk_document_number(document, "hot_threshold", stats->hot_threshold);
    pk_document_number(document, "cold_threshold", stats->cold_threshold);
}

/* Scripts rely on the keys outside "input" being about the selection. */
static void document_overview(const struct pk_view *view)
{
    struct pk_document *document = view->document;
    const struct pk_profile_stats *selected = &view->selected;
    pk_document_string(document, "file", view->path);
    pk_document_string(document, "format", pk_format_name(view->info->encoding.format));
    if (view->info->encoding.format == PK_GCOV)
        pk_document_string(document, "gcov_version", gcov_version_of(view).word);
    pk_document_string(document, "kind", kind_of(view->profile));
    pk_strings flags = flags_of(view, selected);
    pk_document_strings(document, "flags", &flags);
    pk_vector_fini(&flags);
    pk_document_map(document, "sizes");
    pk_document_number(document, "bytes", view->info->size);
    pk_document_number(document, "functions", selected->functions);
    pk_document_number(document, "inlinees", selected->census.inlinees);
    pk_document_number(document, "lines", selected->census.lines);
    pk_document_number(document, "targets", selected->census.targets);
    pk_document_number(document, "vtables", selected->census.vtables);
    pk_document_number(document, "symbols", pk_names_count(&view->profile->symbols));
    pk_document_end(document);
    pk_document_number(document, "samples", selected->total);
    pk_document_number(document, "line_counts", selected->line_counts);
    document_thresholds(document, selected);
    pk_document_map(document, "input");
    pk_document_number(document, "functions", view->whole.functions);
    pk_document_number(document, "total", view->whole.total);
    pk_document_number(document, "line_counts", view->whole.line_counts);
    document_thresholds(document, &view->whole);
    pk_document_end(document);
}

void pk_show_overview(struct pk_view *view)
{
    if (view->document) {
        document_overview(view);
        return;
    }
    put_file(view);
    put_contents(view);
}

void pk_show_hottest_records(struct pk_view *view)
{
    const struct pk_function *functions = view->profile->functions.items;
    size_t count = view->profile->functions.count;
    struct pk_hot_table table = {view->output,
                                 &view->style,
                                 count,
                                 .largest = count ? functions->total : 0,
                                 .sum = view->selected.total,
                                 .whole = view->whole.total,
                                 .limit = pk_report_rows(view->report, PK_SCREEN_ROWS),
                                 .min_percent = view->report->min_percent};
    pk_hot_table_begin(&table, "Total", "Function");
    for (size_t i = 0; i < count && pk_hot_table_row(&table, functions[i].total); i++) {
        pk_put_fitted_key(&view->output->buffer, view, functions[i].context);
        pk_put_char(&view->output->buffer, '\n');
    }
    pk_hot_table_end(&table, record_noun(view->profile));
}
