/* --lines: the hottest lines of the source. */
#include "base/sort.h"
#include "sampleprof/query/source_lines.h"
#include "sampleprof/show/views.h"

PK_ORDER(hotter_first, struct pk_source_line,
         PK_THEN(PK_FALLING(count), pk_compare_source_lines(a, b)));

static void document_lines(const struct pk_view *view, const struct pk_source_line *lines,
                           size_t count)
{
    struct pk_document *document = view->document;
    pk_document_table(document, "lines", "function %s line discriminator count percent %s",
                      pk_demangled_column(view), pk_source_columns(view));
    pk_document_list(document, "lines");
    for (const struct pk_source_line *line = lines; line < lines + count; line++) {
        pk_name function = (pk_name)line->key.function;
        pk_document_map(document, NULL);
        pk_document_name(view, "function", function);
        pk_document_location(view, line->key.loc);
        pk_document_number(document, "count", line->count);
        pk_document_real(document, "percent", pk_percent(line->count, view->whole.line_counts));
        if (view->sources)
            pk_document_source_place(
                view, pk_source_place_of(view->sources, function, line->key.loc), "source_line");
        pk_document_end(document);
    }
    pk_document_end(document);
}

enum column { OFFSET, SOURCE, COLUMNS };

/* Replaces the contents of CELL. */
static const char *cell_of(struct pk_buffer *cell, struct pk_view *view,
                           const struct pk_source_line *line, int column)
{
    cell->size = 0;
    if (column == OFFSET)
        pk_put_offset(cell, view, line->key.loc);
    else
        pk_put_source_place(cell, view, (pk_name)line->key.function, line->key.loc);
    return pk_buffer_string(cell);
}

static void print_lines(struct pk_view *view, const struct pk_source_line *lines, size_t count)
{
    struct pk_buffer *out = &view->output->buffer, cell = {0};
    const char *headings[COLUMNS] = {view->profile->flags & PK_PROBES ? "Probe" : "Offset",
                                     "Source"};
    int columns = view->sources ? COLUMNS : SOURCE;
    size_t count_width = pk_count_width(lines->count, "Count"), widths[COLUMNS] = {0};
    pk_put_format(out, "\n%s", view->style.bold);
    pk_put_column(out, "Share", PK_SHARE_WIDTH);
    pk_put_column(out, "Count", count_width);
    for (int column = 0; column < columns; column++) {
        widths[column] = strlen(headings[column]);
        for (size_t i = 0; i < count; i++) {
            size_t width = strlen(cell_of(&cell, view, &lines[i], column));
            widths[column] = PK_MAX(widths[column], width);
        }
        pk_put_column(out, headings[column], widths[column]);
    }
    pk_put_format(out, "  Function%s\n", view->style.reset);
    for (size_t i = 0; i < count; i++) {
        pk_put_share(out, lines[i].count, view->whole.line_counts);
        pk_put_count(out, lines[i].count, count_width);
        for (int column = 0; column < columns; column++)
            pk_put_column(out, cell_of(&cell, view, &lines[i], column), widths[column]);
        pk_put_string(out, "  ");
        pk_put_fitted_name(out, view, (pk_name)lines[i].key.function, 0);
        pk_put_char(out, '\n');
        pk_output_drain(view->output);
    }
    pk_buffer_fini(&cell);
}

/* Leaves the ROWS hottest LINES in order, and perhaps a few more. Returns how many had counts. */
static size_t keep_hottest(pk_source_lines *lines, uint64_t rows)
{
    PK_VECTOR(struct pk_sort_key) keys = {0};
    for (uint32_t i = 0; i < lines->count; i++)
        if (lines->items[i].count)
            *pk_vector_add(&keys) = (struct pk_sort_key){~lines->items[i].count, .index = i};
    pk_sort_keys(keys.items, keys.count);
    pk_source_lines hottest = {0};
    for (size_t i = 0;
         i < keys.count && (i < rows || (i && keys.items[i].major == keys.items[i - 1].major)); i++)
        *pk_vector_add(&hottest) = lines->items[keys.items[i].index];
    pk_sort(hottest.items, hottest.count, sizeof *hottest.items, hotter_first);
    size_t count = keys.count;
    pk_vector_fini(&keys);
    pk_vector_fini(lines);
    *lines = hottest;
    return count;
}

void pk_show_lines(struct pk_view *view)
{
    pk_source_lines lines = pk_source_lines_of(view->profile);
    uint64_t rows = pk_report_rows(view->report, PK_SCREEN_ROWS), rest = view->selected.line_counts;
    size_t count = keep_hottest(&lines, rows), shown = 0;
    while (shown < PK_MIN(rows, lines.count) &&
           !pk_report_omits(view->report, lines.items[shown].count, view->whole.line_counts))
        rest = pk_saturating_subtract(rest, lines.items[shown++].count);

    if (view->document) {
        document_lines(view, lines.items, shown);
    } else {
        pk_put_title(view, "the hottest lines", "line counts", view->whole.line_counts);
        if (shown)
            print_lines(view, lines.items, shown);
        pk_put_omitted_rows(view, rest, view->whole.line_counts, count - shown, "line");
    }
    pk_vector_fini(&lines);
}
