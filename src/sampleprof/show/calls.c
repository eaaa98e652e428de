/* --calls: the callers and callees of functions. */
#include "sampleprof/show/views.h"

static const struct {
    const char *key, *title;
    bool is_inlining;
} RELATIONS[PK_RELATIONS] = {
    [PK_CALLED_FROM] = {"called_from", "Called from", false},
    [PK_INLINED_INTO] = {"inlined_into", "Inlined into", true},
    [PK_CALLS] = {"calls", "Calls", false},
    [PK_INLINES] = {"inlines", "Inlines", true},
};

struct list {
    const struct pk_neighbour *neighbours;
    size_t count, shown;
    uint64_t sum, whole; /* of the weights, and what their shares are of */
};

/* A profile has no meaningful sum of all its calls, so a call's share is of its own list. */
static struct list list_of(const struct pk_view *view, const struct pk_call_node *node,
                           int relation)
{
    struct list list = {.neighbours = node->neighbours[relation].items,
                        .count = node->neighbours[relation].count};
    for (size_t i = 0; i < list.count; i++)
        pk_add_to(&list.sum, list.neighbours[i].weight);
    list.whole = RELATIONS[relation].is_inlining ? view->whole.total : list.sum;
    uint64_t rows = pk_report_rows(view->report, PK_SCREEN_ROWS);
    while (list.shown < PK_MIN(rows, list.count) &&
           !pk_report_omits(view->report, list.neighbours[list.shown].weight, list.whole))
        list.shown++;
    return list;
}

static void print_list(struct pk_view *view, struct list list, int relation, size_t width)
{
    struct pk_buffer *out = &view->output->buffer;
    bool is_inlining = RELATIONS[relation].is_inlining;
    pk_put_string(out, view->style.dim);
    pk_put_column(out, "Share", PK_SHARE_WIDTH);
    pk_put_column(out, is_inlining ? "Total" : "Calls", width);
    pk_put_format(out, "  %s%s\n", RELATIONS[relation].title, view->style.reset);
    for (size_t i = 0; i < list.shown; i++) {
        pk_put_share(out, list.neighbours[i].weight, list.whole);
        pk_put_count(out, list.neighbours[i].weight, width);
        pk_put_string(out, "    ");
        pk_put_fitted_name(out, view, list.neighbours[i].name, 0);
        pk_put_char(out, '\n');
        list.sum = pk_saturating_subtract(list.sum, list.neighbours[i].weight);
    }
    pk_put_omitted_rows(view, list.sum, list.whole, list.count - list.shown, "function");
}

static void print_node(struct pk_view *view, const struct pk_call_node *node)
{
    struct pk_buffer *out = &view->output->buffer;
    pk_put_format(out, "\n%s", view->style.bold);
    pk_put_fitted_name(out, view, node->name, 0);
    pk_put_format(out, "%s\n  total %s (%.2f%%) in all its copies\n", view->style.reset,
                  pk_grouped(node->total).text, pk_percent(node->total, view->whole.total));
    uint64_t largest = 0;
    for (int relation = 0; relation < PK_RELATIONS; relation++)
        if (node->neighbours[relation].count)
            largest = PK_MAX(largest, node->neighbours[relation].items->weight);
    for (int relation = 0; relation < PK_RELATIONS; relation++)
        if (node->neighbours[relation].count)
            print_list(view, list_of(view, node, relation), relation,
                       pk_count_width(largest, "Total"));
    pk_output_drain(view->output);
}

static void document_node(const struct pk_view *view, const struct pk_call_node *node)
{
    struct pk_document *document = view->document;
    pk_document_map(document, NULL);
    if (pk_document_is_table(document))
        pk_document_text(document, "function", pk_name_text(&view->profile->names, node->name));
    pk_document_name(view, "name", node->name);
    pk_document_number(document, "total", node->total);
    for (int relation = 0; relation < PK_RELATIONS; relation++) {
        struct list list = list_of(view, node, relation);
        pk_document_list(document, RELATIONS[relation].key);
        for (size_t i = 0; i < list.shown; i++) {
            pk_document_map(document, NULL);
            pk_document_name(view, "name", list.neighbours[i].name);
            pk_document_number(document, RELATIONS[relation].is_inlining ? "total" : "count",
                               list.neighbours[i].weight);
            pk_document_end(document);
        }
        pk_document_end(document);
    }
    pk_document_end(document);
}

void pk_show_calls(struct pk_view *view, const pk_call_nodes *nodes)
{
    if (view->document) {
        pk_document_table(view->document, "functions called_from inlined_into calls inlines",
                          "^function list name %s count total", pk_demangled_column(view));
        pk_document_list(view->document, "functions");
        for (size_t i = 0; i < nodes->count && !view->output->failure; i++)
            document_node(view, &nodes->items[i]);
        pk_document_end(view->document);
        return;
    }
    pk_put_title(view, "calls and inlining", "total", view->whole.total);
    pk_put_format(&view->output->buffer, "%sThe share of a call is of the calls in its list.%s\n",
                  view->style.dim, view->style.reset);
    for (size_t i = 0; i < nodes->count && !view->output->failure; i++)
        print_node(view, &nodes->items[i]);
}
