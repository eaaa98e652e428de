/*
 * --detail: each record as a tree. Every figure in a tree is a sum of line counts, so the rows
 * below an inlinee add up to the inlinee's own row.
 */
#include "sampleprof/show/views.h"

/* The sums of one body. Those of a tree are listed depth first. */
struct sum {
    uint64_t line_counts;
    size_t next; /* the index of the first body that is not inside this one */
};

struct tree {
    struct pk_view *view;
    struct pk_buffer *out;
    size_t count_width;
    struct pk_buffer zeros; /* the figures of a row whose count is 0 */
    PK_VECTOR(struct sum) sums;
    struct pk_buffer guides; /* what continues the branches of the levels above */
    pk_target_vector scratch;
    struct pk_buffer metadata;
    struct pk_unpacker unpacker;
};

static uint64_t add_sums(struct tree *tree, const struct pk_body *body)
{
    size_t index = tree->sums.count;
    *pk_vector_add(&tree->sums) = (struct sum){0};
    uint64_t sum = 0;
    for (size_t i = 0; i < body->line_count; i++)
        pk_add_to(&sum, body->lines[i].count);
    for (size_t i = 0; i < body->inlinee_count; i++)
        pk_add_to(&sum, add_sums(tree, &body->inlinees[i]));
    tree->sums.items[index] = (struct sum){sum, tree->sums.count};
    return sum;
}

static bool omits(const struct tree *tree, uint64_t count)
{
    return pk_report_omits(tree->view->report, count, tree->view->whole.line_counts);
}

/* COUNT is NULL for a row that has no line counts of its own. */
static void put_figures(struct tree *tree, const uint64_t *count)
{
    if (count && !*count) { /* as in most rows of most trees */
        pk_put_text(tree->out, pk_buffer_text(&tree->zeros));
        return;
    }
    if (count) {
        pk_put_share(tree->out, *count, tree->view->whole.line_counts);
        pk_put_count(tree->out, *count, tree->count_width);
    } else {
        pk_put_column(tree->out, "", PK_SHARE_WIDTH + 2 + tree->count_width);
    }
    pk_put_string(tree->out, "  ");
}

static void begin_row(struct tree *tree, const uint64_t *count, bool is_last)
{
    const struct pk_style *style = &tree->view->style;
    put_figures(tree, count);
    pk_put_style(tree->out, style->dim);
    pk_put_text(tree->out, pk_buffer_text(&tree->guides));
    if (style->unicode)
        pk_put_string(tree->out, is_last ? "\u2514 " : "\u251c ");
    else
        pk_put_string(tree->out, is_last ? "`- " : "|- ");
    pk_put_style(tree->out, style->reset);
}

/* Returns the size that ends the new level. */
static size_t indent(struct tree *tree, bool is_last)
{
    size_t size = tree->guides.size;
    if (tree->view->style.unicode)
        pk_put_string(&tree->guides, is_last ? "  " : "\u2502 ");
    else
        pk_put_string(&tree->guides, is_last ? "   " : "|  ");
    return size;
}

static void put_location(struct tree *tree, const struct pk_body *body, pk_loc loc)
{
    pk_put_offset(tree->out, tree->view, loc);
    if (!tree->view->sources || !pk_source_place_of(tree->view->sources, body->name, loc).line)
        return;
    pk_put_format(tree->out, " %s", tree->view->style.dim);
    pk_put_source_place(tree->out, tree->view, body->name, loc);
    pk_put_style(tree->out, tree->view->style.reset);
}

static void end_row_with_target(struct tree *tree, const char *verb, const struct pk_target *target)
{
    struct pk_grouped count = pk_grouped(target->count);
    pk_put_string(tree->out, verb);
    pk_put_fitted_name(tree->out, tree->view, target->name, strlen(count.text) + strlen(" ()"));
    pk_put_string(tree->out, " (");
    pk_put_string(tree->out, count.text);
    pk_put_string(tree->out, ")\n");
}

/* Several targets get a row each. VERB has a blank on either side. */
static void end_row_with_targets(struct tree *tree, const char *verb, struct pk_targets targets,
                                 bool is_last)
{
    if (targets.count == 1) {
        end_row_with_target(tree, verb, targets.items);
        return;
    }
    pk_put_char(tree->out, '\n');
    if (targets.count == 0)
        return;
    targets = pk_targets_hottest_first(targets, &tree->scratch);
    size_t size = indent(tree, is_last);
    for (size_t i = 0; i < targets.count; i++) {
        begin_row(tree, NULL, i + 1 == targets.count);
        end_row_with_target(tree, verb + 1, &targets.items[i]);
    }
    tree->guides.size = size;
}

static void put_metadata(struct pk_buffer *out, const struct pk_body *body)
{
    if (body->checksum) {
        pk_put_string(out, ", checksum ");
        pk_put_decimal(out, body->checksum);
    }
    if (body->attributes) {
        pk_put_string(out, ", attributes ");
        pk_put_decimal(out, body->attributes);
    }
}

static void put_branches(struct tree *tree, const struct pk_body *body, size_t index);

static void put_inlinee(struct tree *tree, const struct pk_body *caller,
                        const struct pk_body *inlinee, size_t index, bool is_last)
{
    const struct pk_style *style = &tree->view->style;
    struct pk_buffer *metadata = &tree->metadata;
    metadata->size = 0;
    /* On a terminal the name needs the room more. */
    if (style->columns == SIZE_MAX)
        put_metadata(metadata, inlinee);
    if (pk_is_duplicate(inlinee))
        pk_put_string(metadata, ", a duplicate");
    begin_row(tree, &tree->sums.items[index].line_counts, is_last);
    put_location(tree, caller, inlinee->site);
    pk_put_string(tree->out, " inlines ");
    pk_put_style(tree->out, style->cool);
    pk_put_fitted_name(tree->out, tree->view, inlinee->name, metadata->size);
    pk_put_style(tree->out, style->reset);
    pk_put_text(tree->out, pk_buffer_text(metadata));
    pk_put_char(tree->out, '\n');
    size_t size = indent(tree, is_last);
    put_branches(tree, inlinee, index);
    tree->guides.size = size;
}

/* The rows of one body, as --min-percent divides them. */
struct rows {
    size_t shown, omitted;
    uint64_t omitted_counts;
};

static void count_row(const struct tree *tree, struct rows *rows, uint64_t count)
{
    bool is_omitted = omits(tree, count);
    rows->shown += !is_omitted;
    rows->omitted += is_omitted;
    pk_add_to(&rows->omitted_counts, is_omitted ? count : 0);
}

static struct rows count_rows(const struct tree *tree, const struct pk_body *body, size_t index)
{
    struct rows rows = {0};
    for (size_t i = 0; i < body->line_count; i++)
        count_row(tree, &rows, body->lines[i].count);
    for (size_t i = 0, at = index + 1; i < body->inlinee_count; i++, at = tree->sums.items[at].next)
        count_row(tree, &rows, tree->sums.items[at].line_counts);
    for (struct pk_targets vtables = {body->vtables, body->vtable_count}; vtables.count;
         pk_targets_take(&vtables, vtables.items->loc))
        count_row(tree, &rows, 0);
    return rows;
}

/* Lines, vtables and inlinees together, in the order of the source. INDEX is that of BODY's sum. */
static void put_branches(struct tree *tree, const struct pk_body *body, size_t index)
{
    struct pk_targets targets = {body->targets, body->target_count};
    struct pk_targets vtables = {body->vtables, body->vtable_count};
    struct rows rows = count_rows(tree, body, index);
    size_t line = 0, inlinee = 0, next_sum = index + 1;
    while (rows.shown) {
        bool is_last = rows.shown == 1 && !rows.omitted, is_shown;
        pk_loc site = inlinee < body->inlinee_count ? body->inlinees[inlinee].site : UINT64_MAX;
        pk_loc vtable = vtables.count ? vtables.items->loc : UINT64_MAX;
        if (line < body->line_count && body->lines[line].loc <= PK_MIN(site, vtable)) {
            const struct pk_line *row = &body->lines[line++];
            struct pk_targets calls = pk_targets_take(&targets, row->loc);
            if ((is_shown = !omits(tree, row->count))) {
                begin_row(tree, &row->count, is_last);
                put_location(tree, body, row->loc);
                end_row_with_targets(tree, " calls ", calls, is_last);
            }
        } else if (vtables.count && vtable <= site) {
            struct pk_targets here = pk_targets_take(&vtables, vtable);
            if ((is_shown = !omits(tree, 0))) {
                begin_row(tree, NULL, is_last);
                put_location(tree, body, vtable);
                end_row_with_targets(tree, " vtable ", here, is_last);
            }
        } else {
            if ((is_shown = !omits(tree, tree->sums.items[next_sum].line_counts)))
                put_inlinee(tree, body, &body->inlinees[inlinee], next_sum, is_last);
            inlinee++;
            next_sum = tree->sums.items[next_sum].next;
        }
        rows.shown -= is_shown;
    }
    if (!rows.omitted)
        return;
    begin_row(tree, &rows.omitted_counts, true);
    pk_put_format(tree->out, "%s%s colder row%s%s\n", tree->view->style.dim,
                  pk_grouped(rows.omitted).text, pk_plural(rows.omitted), tree->view->style.reset);
}

static void put_tree(struct tree *tree, const struct pk_function *function)
{
    struct pk_view *view = tree->view;
    const struct pk_body *body = pk_unpack_to_spell(&tree->unpacker, function, &view->speller);
    tree->sums.count = 0;
    uint64_t line_counts = add_sums(tree, body);
    tree->count_width = pk_count_width(line_counts, "");
    tree->zeros.size = 0;
    pk_put_share(&tree->zeros, 0, 0);
    pk_put_count(&tree->zeros, 0, tree->count_width);
    pk_put_string(&tree->zeros, "  ");
    struct pk_buffer *out = tree->out;
    pk_put_char(out, '\n');
    pk_put_style(out, view->style.bold);
    pk_put_fitted_key(out, view, function->context);
    pk_put_style(out, view->style.reset);
    pk_put_string(out, "\n  total ");
    pk_put_grouped(out, body->total);
    pk_put_string(out, " (");
    pk_put_fixed(out, pk_percent(body->total, view->whole.total), 2);
    pk_put_string(out, "% of the input's), head ");
    pk_put_grouped(out, function->head);
    put_metadata(tree->out, body);
    pk_put_char(tree->out, '\n');
    put_figures(tree, &line_counts);
    pk_put_string(tree->out, "line counts\n");
    put_branches(tree, body, 0);
}

struct listing {
    struct pk_view *view;
    pk_function_vector functions;
    pk_pieces pieces;
};

static void put_trees(void *context, size_t piece, unsigned worker PK_UNUSED, struct pk_buffer *out)
{
    const struct listing *listing = context;
    struct tree tree = {.view = listing->view, .out = out};
    for (size_t i = listing->pieces.items[piece]; i < listing->pieces.items[piece + 1]; i++)
        put_tree(&tree, &listing->functions.items[i]);
    pk_vector_fini(&tree.sums);
    pk_buffer_fini(&tree.zeros);
    pk_buffer_fini(&tree.guides);
    pk_buffer_fini(&tree.metadata);
    pk_vector_fini(&tree.scratch);
    pk_unpacker_fini(&tree.unpacker);
}

static void add_up_lines(void *line_counts, struct pk_visit *visit)
{
    ((uint64_t *)line_counts)[visit->index] = pk_body_line_counts(pk_visited_body(visit));
}

void pk_show_trees(struct pk_view *view)
{
    const struct pk_profile *profile = view->profile;
    struct listing listing = {.view = view};
    pk_vector_reserve(&listing.functions, profile->functions.count);
    uint64_t rows = pk_report_rows(view->report, PK_UNSET), omitted_counts = 0;
    uint64_t *line_counts = pk_alloc_zeroed(profile->functions.count, sizeof *line_counts);
    if (rows < profile->functions.count || view->report->min_percent > 0)
        pk_profile_visit(profile, add_up_lines, line_counts);
    for (size_t i = 0; i < profile->functions.count; i++) {
        if (listing.functions.count < rows &&
            !pk_report_omits(view->report, line_counts[i], view->whole.line_counts))
            *pk_vector_add(&listing.functions) = profile->functions.items[i];
        else
            pk_add_to(&omitted_counts, line_counts[i]);
    }
    free(line_counts);
    pk_put_format(&view->output->buffer,
                  "\n%sIn the trees, each share is of the whole input's line counts.%s\n",
                  view->style.dim, view->style.reset);
    listing.pieces = pk_report_pieces_of(listing.functions.items, listing.functions.count);
    pk_output_pieces(view->output, profile->threads, listing.pieces.count - 1, put_trees, &listing);
    size_t omitted = profile->functions.count - listing.functions.count;
    pk_put_string(&view->output->buffer, omitted ? "\n" : "");
    pk_put_omitted_rows(view, omitted_counts, view->whole.line_counts, omitted, "record");
    pk_vector_fini(&listing.pieces);
    pk_vector_fini(&listing.functions);
}
