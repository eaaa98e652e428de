/* The totals, and a row for each source file. With --detail, its functions follow each. */
#include "base/escape.h"
#include "base/sort.h"
#include "coverage/views.h"

#define SUMMARY_COLUMNS                                                                            \
    "lines lines_covered functions functions_covered regions regions_covered branches "            \
    "branches_covered mcdc mcdc_covered"

enum { COLUMN_WIDTH = 9 };

static const struct {
    enum pk_cov_measure measure;
    const char *title;
} COLUMNS[] = {{PK_COV_LINES, "Lines"},
               {PK_COV_FUNCTIONS, "Functions"},
               {PK_COV_REGIONS, "Regions"},
               {PK_COV_BRANCHES, "Branches"},
               {PK_COV_MCDC, "MC/DC"}};

struct table {
    struct pk_cov_view *view;
    const struct pk_coverage *coverage;
    size_t column_count; /* without MC/DC, unless the build has it */
    size_t missed_width;
    struct pk_text folder; /* that all files are in, and that their rows leave out */
    PK_VECTOR(const struct pk_cov_counted *) functions; /* of the file at hand */
};

/* By the share of lines, and then by how many are missed. What has no lines comes last. */
static int compare_lines(const struct pk_cov_summary *left, const struct pk_cov_summary *right)
{
    struct pk_cov_share a = left->of[PK_COV_LINES], b = right->of[PK_COV_LINES];
    if (!a.count || !b.count)
        return PK_COMPARE(b.count, a.count);
    int order = PK_COMPARE((pk_u128)a.covered * b.count, (pk_u128)b.covered * a.count);
    return order ? order : PK_COMPARE(pk_cov_missed(b), pk_cov_missed(a));
}

static int least_covered_file_first(const void *a, const void *b)
{
    const struct pk_cov_file *left = a, *right = b;
    int order = compare_lines(&left->summary, &right->summary);
    return order ? order : pk_text_compare(left->path, right->path);
}

static int least_covered_function_first(const void *a, const void *b)
{
    const struct pk_cov_counted *const *left = a, *const *right = b;
    int order = compare_lines(&(*left)->summary, &(*right)->summary);
    return order ? order
                 : PK_COMPARE(pk_cov_entry_of(*left)->start, pk_cov_entry_of(*right)->start);
}

static void print_overview(const struct table *table)
{
    const struct pk_cov_view *view = table->view;
    struct pk_buffer *out = &view->output->buffer;
    pk_put_path(out, &view->style, view->title);
    for (size_t i = 0; i < table->column_count; i++) {
        pk_put_label(out, &view->style, COLUMNS[i].title);
        pk_cov_put_share(out, table->coverage->totals.of[COLUMNS[i].measure]);
    }
    pk_put_label(out, &view->style, "Files");
    pk_put_string(out, pk_grouped(table->coverage->files.count).text);
    pk_put_string(out, table->folder.length ? ", in " : "");
    pk_put_printable(out, table->folder);
    pk_put_char(out, '\n');
}

static void print_titles(const struct table *table)
{
    struct pk_buffer *out = &table->view->output->buffer;
    pk_put_format(out, "\n%s", table->view->style.dim);
    for (size_t i = 0; i < table->column_count; i++) {
        pk_put_column(out, COLUMNS[i].title, i ? COLUMN_WIDTH : PK_SHARE_WIDTH);
        if (i == 0)
            pk_put_column(out, "Missed", table->missed_width);
    }
    pk_put_format(out, "  File%s\n", table->view->style.reset);
}

static void print_figures(const struct table *table, const struct pk_cov_summary *summary)
{
    struct pk_buffer *out = &table->view->output->buffer;
    for (size_t i = 0; i < table->column_count; i++) {
        struct pk_cov_share share = summary->of[COLUMNS[i].measure];
        pk_put_repeated(out, ' ', i ? COLUMN_WIDTH - PK_SHARE_WIDTH : 0);
        if (share.count)
            pk_put_share(out, share.covered, share.count);
        else
            pk_put_column(out, "-", PK_SHARE_WIDTH);
        if (i == 0)
            pk_put_count(out, pk_cov_missed(share), table->missed_width);
    }
    pk_put_string(out, "  ");
}

static void show_function(const struct table *table, const struct pk_cov_counted *counted)
{
    struct pk_cov_view *view = table->view;
    uint32_t line = pk_cov_line(pk_cov_entry_of(counted)->start);
    if (!view->document) {
        print_figures(table, &counted->summary);
        pk_put_string(&view->output->buffer, "    line ");
        pk_put_decimal(&view->output->buffer, line);
        pk_put_string(&view->output->buffer, ": ");
        pk_cov_view_name(view, counted->function);
        return;
    }
    pk_document_map(view->document, NULL);
    pk_cov_view_name(view, counted->function);
    pk_document_number(view->document, "source_line", line);
    pk_document_number(view->document, "calls", pk_cov_calls(counted));
    pk_cov_view_summary(view, &counted->summary);
    pk_document_end(view->document);
}

static void show_functions(struct table *table, const struct pk_cov_file *file)
{
    table->functions.count = 0;
    for (size_t i = 0; i < file->use_count; i++)
        if (pk_cov_is_definition(table->coverage, file->uses[i]))
            *pk_vector_add(&table->functions) = pk_cov_counted_of(table->coverage, file->uses[i]);
    pk_sort((void *)table->functions.items, table->functions.count, sizeof *table->functions.items,
            least_covered_function_first);
    for (size_t i = 0; i < table->functions.count; i++)
        show_function(table, table->functions.items[i]);
}

static void print_file(struct table *table, const struct pk_cov_file *file)
{
    struct pk_cov_view *view = table->view;
    struct pk_buffer *out = &view->output->buffer;
    print_figures(table, &file->summary);
    pk_put_style(out, view->report->detail ? view->style.bold : "");
    pk_put_printable(
        out, pk_text_between(file->path.start + table->folder.length, pk_text_end(file->path)));
    pk_put_format(out, "%s\n", view->style.reset);
    pk_output_drain(view->output);
    if (view->report->detail)
        show_functions(table, file);
}

static void print(struct table *table, size_t shown)
{
    struct pk_cov_view *view = table->view;
    const struct pk_coverage *coverage = table->coverage;
    print_overview(table);
    for (size_t i = 0; i < shown && !view->output->failure; i++) {
        if (i == 0 || view->report->source)
            print_titles(table);
        print_file(table, &coverage->files.items[i]);
        if (view->report->source)
            pk_cov_show_source(view, coverage, &coverage->files.items[i]);
    }
    pk_cov_view_omission(view, coverage->files.count - shown, "file");
}

static void document_file(struct table *table, const struct pk_cov_file *file)
{
    struct pk_cov_view *view = table->view;
    pk_document_map(view->document, NULL);
    pk_document_text(view->document, "file", file->path);
    pk_cov_view_summary(view, &file->summary);
    if (view->report->detail) {
        pk_document_list(view->document, "definitions");
        show_functions(table, file);
        pk_document_end(view->document);
    }
    if (view->report->source)
        pk_cov_show_source(view, table->coverage, file);
    pk_document_end(view->document);
}

static void document(struct table *table, size_t shown)
{
    struct pk_cov_view *view = table->view;
    struct pk_document *document = view->document;
    pk_document_map(document, "coverage");
    pk_document_map(document, "totals");
    pk_cov_view_summary(view, &table->coverage->totals);
    pk_document_end(document);
    if (view->report->source)
        pk_document_table(document, "source", "^file source_line count text");
    else if (view->report->detail)
        pk_document_table(document, "definitions",
                          "^file name %s source_line calls " SUMMARY_COLUMNS,
                          view->report->demangle ? "demangled" : "");
    else
        pk_document_table(document, "files", "file " SUMMARY_COLUMNS);
    pk_document_list(document, "files");
    for (size_t i = 0; i < shown && !pk_document_is_unread(document); i++)
        document_file(table, &table->coverage->files.items[i]);
    pk_document_end(document);
    pk_document_end(document);
}

void pk_cov_show(struct pk_cov_view *view, struct pk_coverage *coverage)
{
    pk_sort(coverage->files.items, coverage->files.count, sizeof *coverage->files.items,
            least_covered_file_first);
    struct table table = {
        view, coverage, PK_COUNT(COLUMNS) - !coverage->totals.of[PK_COV_MCDC].count,
        pk_count_width(pk_cov_missed(coverage->totals.of[PK_COV_LINES]), "Missed"),
        .folder = pk_cov_common_folder(coverage)};
    size_t shown = (size_t)PK_MIN(view->report->topn, coverage->files.count);
    pk_cov_view_begin(view);
    (view->document ? document : print)(&table, shown);
    pk_cov_view_end(view);
    pk_vector_fini(&table.functions);
}
