/* --by-function: the line counts of each source function. */
#include "sampleprof/query/function_counts.h"
#include "sampleprof/show/views.h"

struct row {
    pk_name name;
    uint64_t self, inclusive;
};

typedef PK_VECTOR(struct row) row_vector;

PK_ORDER(hotter_first, struct row, PK_THEN(PK_FALLING(self), PK_FALLING(inclusive)));

static row_vector rank_functions(const struct pk_profile *profile)
{
    struct pk_stack_tree tree = pk_stack_tree_of(NULL, profile, NULL);
    struct pk_function_counts *counts = pk_function_counts_of(&tree);
    row_vector rows = {0};
    for (pk_name name = 0; name < pk_names_count(&profile->names); name++)
        if (counts[name].inclusive[PK_NEW])
            *pk_vector_add(&rows) =
                (struct row){name, counts[name].self[PK_NEW], counts[name].inclusive[PK_NEW]};
    pk_sort(rows.items, rows.count, sizeof *rows.items, hotter_first);
    free(counts);
    pk_stack_tree_fini(&tree);
    return rows;
}

static void document_rows(const struct pk_view *view, const row_vector *rows)
{
    struct pk_document *document = view->document;
    pk_document_table(document, "functions",
                      "name %s self self_percent inclusive inclusive_percent",
                      pk_demangled_column(view));
    pk_document_list(document, "functions");
    for (size_t i = 0; i < rows->count; i++) {
        const struct row *row = &rows->items[i];
        pk_document_map(document, NULL);
        pk_document_name(view, "name", row->name);
        pk_document_number(document, "self", row->self);
        pk_document_real(document, "self_percent", pk_percent(row->self, view->whole.line_counts));
        pk_document_number(document, "inclusive", row->inclusive);
        pk_document_real(document, "inclusive_percent",
                         pk_percent(row->inclusive, view->whole.line_counts));
        pk_document_end(document);
    }
    pk_document_end(document);
}

static void print_rows(struct pk_view *view, const row_vector *rows)
{
    struct pk_buffer *out = &view->output->buffer;
    pk_put_title(view, "the hottest source functions", "line counts", view->whole.line_counts);
    pk_put_format(out, "%sSelf is a function's own lines. Inclusive adds what it inlines%s.%s\n",
                  view->style.dim, view->profile->flags & PK_CONTEXTS ? " and calls" : "",
                  view->style.reset);
    if (!rows->count)
        return;
    size_t width = pk_count_width(rows->items->self, "Count");
    pk_put_format(out, "\n%s", view->style.bold);
    pk_put_column(out, "Self", PK_SHARE_WIDTH);
    pk_put_column(out, "Count", width);
    pk_put_format(out, "  Inclusive  Function%s\n", view->style.reset);
    for (size_t i = 0; i < rows->count; i++) {
        pk_put_share(out, rows->items[i].self, view->whole.line_counts);
        pk_put_count(out, rows->items[i].self, width);
        pk_put_repeated(out, ' ', strlen("Inclusive") - PK_SHARE_WIDTH);
        pk_put_share(out, rows->items[i].inclusive, view->whole.line_counts);
        pk_put_string(out, "  ");
        pk_put_fitted_name(out, view, rows->items[i].name, 0);
        pk_put_char(out, '\n');
        pk_output_drain(view->output);
    }
}

void pk_show_functions(struct pk_view *view)
{
    row_vector rows = rank_functions(view->profile);
    size_t all = rows.count;
    uint64_t limit = pk_report_rows(view->report, PK_SCREEN_ROWS),
             rest = view->selected.line_counts;
    rows.count = 0;
    for (size_t i = 0; i < all && rows.count < limit; i++) {
        if (pk_report_omits(view->report, rows.items[i].inclusive, view->whole.line_counts))
            continue;
        rest = pk_saturating_subtract(rest, rows.items[i].self);
        rows.items[rows.count++] = rows.items[i];
    }
    if (view->document) {
        document_rows(view, &rows);
    } else {
        print_rows(view, &rows);
        pk_put_omitted_rows(view, rest, view->whole.line_counts, all - rows.count, "function");
    }
    pk_vector_fini(&rows);
}
