/* --source: the text of the hottest functions, with their counts beside it. */
#include "base/escape.h"
#include "base/sort.h"
#include "report/source_text.h"
#include "sampleprof/query/source_lines.h"
#include "sampleprof/show/views.h"

enum { DEFAULT_FUNCTIONS = 5, CONTEXT_LINES = 2 };

/* The counts of one line of a file, over all its discriminators or probes. */
struct row {
    uint64_t number; /* 0 for code without a line */
    uint64_t count, inlined;
};

struct listing {
    pk_name name;
    struct pk_source_place start;
    bool is_selected; /* it has a record that the patterns have kept */
    uint64_t self, inlined;
    size_t first_line, line_count; /* among the profile's source lines */
    size_t file_rank;              /* the place of its file's hottest listing */
};

struct annotation {
    struct pk_view *view;
    pk_source_lines lines; /* in the order of the source */
    PK_VECTOR(struct listing) listings;
    PK_VECTOR(struct row) rows; /* of the current listing, by number */
    struct pk_source_text text; /* of the current file */
};

static void list_functions(struct annotation *annotation)
{
    const struct pk_view *view = annotation->view;
    bool *is_selected = pk_alloc_zeroed(pk_names_count(&view->profile->names), sizeof *is_selected);
    for (size_t i = 0; view->is_selection && i < view->profile->functions.count; i++)
        is_selected[view->profile->functions.items[i].name] = true;
    for (size_t i = 0; i < annotation->lines.count; i++) {
        const struct pk_source_line *line = &annotation->lines.items[i];
        pk_name name = (pk_name)line->key.function;
        if (!view->sources->functions[name].file)
            continue;
        if (!annotation->listings.count || pk_vector_last(&annotation->listings)->name != name)
            *pk_vector_add(&annotation->listings) = (struct listing){
                name, view->sources->functions[name], is_selected[name], .first_line = i};
        struct listing *listing = pk_vector_last(&annotation->listings);
        pk_add_to(&listing->self, line->count);
        pk_add_to(&listing->inlined, line->inlined);
        listing->line_count++;
    }
    free(is_selected);
}

PK_ORDER(selected_and_hotter_first, struct listing,
         PK_THEN(PK_FALLING(is_selected), PK_FALLING(self)));
PK_ORDER(by_file_rank, struct listing, PK_RISING(file_rank));

/* Keeps the listings to show, grouped by file. Returns the line counts of the others. */
static uint64_t choose_listings(struct annotation *annotation)
{
    const struct pk_view *view = annotation->view;
    struct listing *listings = annotation->listings.items;
    pk_sort(listings, annotation->listings.count, sizeof *listings, selected_and_hotter_first);
    uint64_t limit = pk_report_rows(view->report, DEFAULT_FUNCTIONS), rest = 0;
    struct pk_names files = {0};
    size_t kept = 0;
    for (size_t i = 0; i < annotation->listings.count; i++) {
        struct listing listing = listings[i];
        if (kept < limit &&
            !pk_report_omits(view->report, pk_saturating_add(listing.self, listing.inlined),
                             view->whole.line_counts)) {
            listing.file_rank = pk_names_intern_verbatim(&files, pk_text_of(listing.start.file));
            listings[kept++] = listing;
        } else {
            pk_add_to(&rest, listing.self);
        }
    }
    annotation->listings.count = kept;
    pk_sort(listings, kept, sizeof *listings, by_file_rank);
    pk_names_fini(&files);
    return rest;
}

/* The function's first line always gets a row. */
static void collect_rows(struct annotation *annotation, const struct listing *listing)
{
    annotation->rows.count = 0;
    *pk_vector_add(&annotation->rows) = (struct row){.number = listing->start.line};
    for (size_t i = 0; i < listing->line_count; i++) {
        const struct pk_source_line *line = &annotation->lines.items[listing->first_line + i];
        struct pk_source_place place =
            pk_source_place_of(annotation->view->sources, listing->name, line->key.loc);
        *pk_vector_add(&annotation->rows) = (struct row){place.line, line->count, line->inlined};
    }
    struct row *rows = annotation->rows.items;
    pk_sort(rows, annotation->rows.count, sizeof *rows, pk_compare_starts);
    size_t last = 0;
    for (size_t i = 1; i < annotation->rows.count; i++) {
        if (rows[i].number != rows[last].number) {
            rows[++last] = rows[i];
            continue;
        }
        pk_add_to(&rows[last].count, rows[i].count);
        pk_add_to(&rows[last].inlined, rows[i].inlined);
    }
    annotation->rows.count = last + 1;
    pk_source_text_check(&annotation->text, listing->start.file, rows[last].number,
                         annotation->view->log);
}

static void document_listing(const struct annotation *annotation, const struct listing *listing)
{
    struct pk_document *document = annotation->view->document;
    pk_document_map(document, NULL);
    pk_document_name(annotation->view, "name", listing->name);
    pk_document_number(document, "start_line", listing->start.line);
    pk_document_number(document, "self", listing->self);
    pk_document_list(document, "lines");
    for (size_t i = 0; i < annotation->rows.count; i++) {
        const struct row *row = &annotation->rows.items[i];
        pk_document_map(document, NULL);
        pk_document_number(document, "source_line", row->number);
        pk_document_number(document, "count", row->count);
        pk_document_number(document, "inlined", row->inlined);
        if (row->number && row->number <= annotation->text.lines.count)
            pk_document_text(document, "text", pk_source_text_line(&annotation->text, row->number));
        pk_document_end(document);
    }
    pk_document_end(document);
    pk_document_end(document);
}

struct columns {
    size_t count, inlined, number;
};

static void print_figures(const struct pk_view *view, struct columns widths, struct row row)
{
    struct pk_buffer *out = &view->output->buffer;
    if (row.count)
        pk_put_share(out, row.count, view->whole.line_counts);
    else
        pk_put_column(out, "", PK_SHARE_WIDTH);
    pk_put_column(out, row.count ? pk_grouped(row.count).text : "", widths.count);
    pk_put_column(out, row.inlined ? pk_grouped(row.inlined).text : "", widths.inlined);
}

static void print_row(const struct annotation *annotation, struct columns widths, struct row row)
{
    const struct pk_view *view = annotation->view;
    struct pk_buffer *out = &view->output->buffer;
    print_figures(view, widths, row);
    pk_put_format(out, "  %s%*" PRIu64 "%s  ", view->style.dim, (int)widths.number, row.number,
                  view->style.reset);
    pk_put_string(out, row.count >= PK_MAX(view->whole.hot_threshold, 1) ? view->style.hot : "");
    pk_put_source_line(out,
                       row.number ? pk_source_text_line(&annotation->text, row.number)
                                  : pk_text_of("(code without a line)"),
                       pk_room_in_row(out, &view->style, 0));
    pk_put_format(out, "%s\n", view->style.reset);
}

static bool is_worth_showing(const struct pk_view *view, const struct listing *listing,
                             const struct row *row)
{
    return row->number == listing->start.line ||
           !pk_report_omits(view->report, pk_saturating_add(row->count, row->inlined),
                            view->whole.line_counts);
}

/* The lines from FIRST to LAST. */
struct span {
    uint64_t first, last;
};

/* ROW with the lines around it, as far as those are in the file and below the function's start. */
static struct span span_around(const struct annotation *annotation, const struct listing *listing,
                               const struct row *row)
{
    uint64_t start = listing->start.line, end = annotation->text.lines.count;
    if (row->number < start || row->number > end)
        return (struct span){row->number, row->number};
    return (struct span){row->number - PK_MIN(row->number - start, (uint64_t)CONTEXT_LINES),
                         PK_MIN(row->number + CONTEXT_LINES, end)};
}

/* How far the printing of a listing has come. */
struct progress {
    const struct row *next, *end; /* the rows that have been neither printed nor omitted */
    uint64_t next_number;         /* of the line after the last one printed */
    struct row omitted;
    size_t omitted_rows;
};

static void omit_rows_before(struct progress *progress, uint64_t number)
{
    for (; progress->next < progress->end && progress->next->number < number; progress->next++) {
        struct row *sum = &progress->omitted;
        pk_add_to(&sum->count, progress->next->count);
        pk_add_to(&sum->inlined, progress->next->inlined);
        progress->omitted_rows++;
    }
}

static void print_span(const struct annotation *annotation, struct columns widths,
                       struct progress *progress, struct span span)
{
    struct pk_buffer *out = &annotation->view->output->buffer;
    if (progress->next_number > 1 && span.first > progress->next_number &&
        annotation->text.is_found) {
        print_figures(annotation->view, widths, (struct row){0});
        pk_put_column(out, "...", widths.number);
        pk_put_char(out, '\n');
    }
    omit_rows_before(progress, span.first);
    for (uint64_t number = PK_MAX(span.first, progress->next_number); number <= span.last;
         number++) {
        bool has_counts = progress->next < progress->end && progress->next->number == number;
        print_row(annotation, widths,
                  has_counts ? *progress->next++ : (struct row){.number = number});
        progress->next_number = number + 1;
    }
}

static void print_rows(const struct annotation *annotation, const struct listing *listing,
                       struct columns widths)
{
    const struct pk_view *view = annotation->view;
    const struct row *rows = annotation->rows.items;
    struct progress progress = {.next = rows, .end = rows + annotation->rows.count};
    for (const struct row *row = rows; row < progress.end; row++)
        if (is_worth_showing(view, listing, row))
            print_span(annotation, widths, &progress, span_around(annotation, listing, row));
    omit_rows_before(&progress, UINT64_MAX);
    if (!progress.omitted_rows)
        return;
    print_figures(view, widths, progress.omitted);
    pk_put_format(&view->output->buffer, "  %sin %s colder line%s%s\n", view->style.dim,
                  pk_grouped(progress.omitted_rows).text, pk_plural(progress.omitted_rows),
                  view->style.reset);
}

static void print_listing(const struct annotation *annotation, const struct listing *listing)
{
    struct pk_view *view = annotation->view;
    struct pk_buffer *out = &view->output->buffer;
    struct columns widths = {pk_count_width(listing->self, "Count"),
                             pk_count_width(listing->inlined, "Inlined"),
                             pk_count_width(pk_vector_last(&annotation->rows)->number, "Line")};
    pk_put_format(out, "\n%s", view->style.bold);
    pk_put_fitted_name(out, view, listing->name, 0);
    pk_put_format(out, "%s\n  ", view->style.reset);
    char *shorter = realpath(listing->start.file, NULL); /* compilers leave many ".." in paths */
    pk_put_printable(out, pk_text_of(shorter ? shorter : listing->start.file));
    free(shorter);
    pk_put_format(out, ":%" PRIu32 ", %.2f%% in its own lines\n%s", listing->start.line,
                  pk_percent(listing->self, view->whole.line_counts), view->style.dim);
    pk_put_column(out, "Share", PK_SHARE_WIDTH);
    pk_put_column(out, "Count", widths.count);
    pk_put_column(out, "Inlined", widths.inlined);
    pk_put_column(out, "Line", widths.number);
    pk_put_format(out, "%s\n", view->style.reset);
    print_rows(annotation, listing, widths);
    pk_output_drain(view->output);
}

/* Shows the listings from FIRST on that are of one file. Returns the first of the next file. */
static size_t show_file(struct annotation *annotation, size_t first)
{
    const struct pk_view *view = annotation->view;
    const struct listing *listings = annotation->listings.items;
    const char *path = listings[first].start.file;
    annotation->text = pk_source_text_read(path, &view->report->source_dirs, view->log);
    if (view->document) {
        pk_document_map(view->document, NULL);
        pk_document_string(view->document, "file", path);
        pk_document_list(view->document, "functions");
    }
    size_t end = first;
    for (; end < annotation->listings.count && listings[end].file_rank == listings[first].file_rank;
         end++) {
        collect_rows(annotation, &listings[end]);
        (view->document ? document_listing : print_listing)(annotation, &listings[end]);
    }
    if (view->document) {
        pk_document_end(view->document);
        pk_document_end(view->document);
    }
    pk_source_text_fini(&annotation->text);
    return end;
}

void pk_show_source(struct pk_view *view)
{
    assert(view->sources);
    struct annotation annotation = {.view = view, .lines = pk_source_lines_of(view->profile)};
    pk_sort(annotation.lines.items, annotation.lines.count, sizeof *annotation.lines.items,
            pk_compare_source_lines);
    list_functions(&annotation);
    size_t all = annotation.listings.count;
    uint64_t rest = choose_listings(&annotation);
    if (view->document) {
        pk_document_table(view->document, "lines", "^file ^name %s source_line count inlined text",
                          view->report->demangle ? "^demangled" : "");
        pk_document_list(view->document, "files");
    } else {
        pk_put_title(view, "counts beside the source", "line counts", view->whole.line_counts);
    }
    for (size_t next = 0; next < annotation.listings.count && !view->output->failure;)
        next = show_file(&annotation, next);
    if (view->document) {
        pk_document_end(view->document);
    } else if (all > annotation.listings.count) {
        pk_put_char(&view->output->buffer, '\n');
        pk_put_omitted_rows(view, rest, view->whole.line_counts, all - annotation.listings.count,
                            "function");
    }
    pk_vector_fini(&annotation.lines);
    pk_vector_fini(&annotation.listings);
    pk_vector_fini(&annotation.rows);
}
