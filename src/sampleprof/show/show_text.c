#include "report/style.h"
#include "sampleprof/show/show.h"

enum { BAR_WIDTH = 12, SHARE_WIDTH = 6, FUNCTIONS_PER_PIECE = 8 };

struct page {
    const struct pk_profile *profile;
    const struct pk_profile_stats *stats;
    struct pk_style style;
    struct pk_speller speller;
    size_t count;
};

static void put_right(struct pk_buffer *out, const char *text, size_t width)
{
    pk_put_repeated(out, ' ', width - PK_MIN(width, strlen(text)));
    pk_put_string(out, text);
}

/* "%5.1f%%", which printf would make the larger part of --detail's time. */
static void put_share(struct pk_buffer *out, uint64_t part, uint64_t whole)
{
    double percent = pk_percent(part, whole);
    uint64_t tenths = (uint64_t)(PK_MIN(percent, 1e15) * 10 + 0.5);
    char text[PK_MAX_DECIMAL + 4] = {0}, *end = pk_encode_decimal(text, tenths / 10);
    *end++ = '.';
    *end++ = (char)('0' + tenths % 10);
    *end = '%';
    put_right(out, text, SHARE_WIDTH);
}

static void put_label(struct pk_buffer *out, const struct page *page, const char *label)
{
    pk_put_format(out, "  %s%-12s%s", page->style.dim, label, page->style.reset);
}

static void put_counted(struct pk_buffer *out, const char *separator, uint64_t count,
                        const char *noun)
{
    pk_put_format(out, "%s%s %s%s", separator, pk_grouped(count).text, noun, pk_plural(count));
}

static void put_overview(struct pk_buffer *out, const struct page *page)
{
    const struct pk_profile_stats *stats = page->stats;
    pk_put_string(out, page->style.bold);
    pk_put_printable(out, pk_text_of(stats->path));
    pk_put_format(out, "%s\n", page->style.reset);
    put_label(out, page, "Format");
    pk_put_string(out, stats->format);
    put_counted(out, ", ", stats->bytes, "byte");
    pk_put_char(out, '\n');
    put_label(out, page, "Kind");
    pk_put_format(out, "%s\n", stats->kind);
    put_label(out, page, "Flags");
    for (size_t i = 0; i < stats->flag_count; i++)
        pk_put_format(out, "%s%s", i ? ", " : "", stats->flags[i]);
    pk_put_string(out, stats->flag_count ? "\n" : "none\n");
    put_label(out, page, "Records");
    put_counted(out, "", stats->functions,
                page->profile->flags & PK_CONTEXTS ? "context" : "function");
    put_counted(out, ", ", stats->inlinees, "inlinee");
    put_counted(out, ", ", stats->lines, page->profile->flags & PK_PROBES ? "probe" : "line");
    put_counted(out, ", ", stats->targets, "call target");
    if (stats->symbols)
        put_counted(out, ", ", stats->symbols, "listed symbol");
    pk_put_char(out, '\n');
    put_label(out, page, "Samples");
    pk_put_format(out, "%s\n", pk_grouped(stats->samples).text);
    put_label(out, page, "Thresholds");
    pk_put_format(out, "a count is hot from %s, and cold up to %s\n",
                  pk_grouped(stats->hot_threshold).text, pk_grouped(stats->cold_threshold).text);
}

static void put_hottest(struct pk_buffer *out, const struct page *page)
{
    const struct pk_function *functions = page->profile->functions.items;
    const struct pk_style *style = &page->style;
    size_t total_width = PK_MAX(strlen(pk_grouped(functions[0].body.total).text), strlen("Total"));
    pk_put_format(out, "\n%s%*s %*s %*s  Function%s\n", style->bold, 2 + SHARE_WIDTH, "Share",
                  BAR_WIDTH, "", (int)total_width, "Total", style->reset);
    uint64_t listed = 0;
    for (size_t i = 0; i < page->count; i++) {
        uint64_t total = functions[i].body.total;
        listed = pk_saturating_add(listed, total);
        pk_put_string(out, "  ");
        put_share(out, total, page->stats->samples);
        pk_put_char(out, ' ');
        pk_put_bar(out, style, pk_percent(total, functions[0].body.total), BAR_WIDTH);
        put_right(out, pk_grouped(total).text, 1 + total_width);
        pk_put_string(out, "  ");
        size_t start = out->size;
        pk_spell_key(out, &page->speller, page->profile, functions[i].context);
        pk_fit_to_terminal(out, style, start, SHARE_WIDTH + BAR_WIDTH + total_width + 6);
        pk_put_char(out, '\n');
    }
    if (page->count == page->profile->functions.count)
        return;
    pk_put_format(out, "  %s", style->dim);
    put_share(out, page->stats->samples - listed, page->stats->samples);
    pk_put_format(out, " in %s more; see --topn and --detail%s\n",
                  pk_grouped(page->profile->functions.count - page->count).text, style->reset);
}

/* One function's tree. */
struct tree {
    const struct page *page;
    struct pk_buffer *out;
    uint64_t total;
    size_t count_width;
    struct pk_buffer guides; /* what continues the branches of the levels above */
    pk_target_vector scratch;
};

static void begin_row(struct tree *tree, const uint64_t *count, bool is_last, pk_loc loc)
{
    const struct pk_style *style = &tree->page->style;
    pk_put_string(tree->out, "  ");
    if (count) {
        put_share(tree->out, *count, tree->total);
        put_right(tree->out, pk_grouped(*count).text, 2 + tree->count_width);
    } else {
        pk_put_repeated(tree->out, ' ', SHARE_WIDTH + 2 + tree->count_width);
    }
    pk_put_string(tree->out, "  ");
    pk_put_string(tree->out, style->dim);
    pk_put_text(tree->out, pk_buffer_text(&tree->guides));
    if (style->unicode)
        pk_put_string(tree->out, is_last ? "\u2514 " : "\u251c ");
    else
        pk_put_string(tree->out, is_last ? "`- " : "|- ");
    pk_put_string(tree->out, style->reset);
    pk_put_loc(tree->out, loc);
}

static void end_row_with_targets(struct tree *tree, const char *label, struct pk_targets targets)
{
    targets = pk_targets_hottest_first(targets, &tree->scratch);
    uint64_t sum = 0;
    for (size_t i = 0; i < targets.count; i++)
        sum = pk_saturating_add(sum, targets.items[i].count);
    for (size_t i = 0; i < targets.count; i++) {
        pk_put_string(tree->out, i ? ", " : label);
        pk_spell_name(tree->out, &tree->page->speller, targets.items[i].name);
        pk_put_format(tree->out, " (%s", pk_grouped(targets.items[i].count).text);
        if (targets.count > 1)
            pk_put_format(tree->out, ", %.0f%%", pk_percent(targets.items[i].count, sum));
        pk_put_char(tree->out, ')');
    }
    pk_put_char(tree->out, '\n');
}

static void end_row_with_metadata(struct tree *tree, const struct pk_body *body)
{
    if (body->checksum)
        pk_put_format(tree->out, ", checksum %" PRIu64, body->checksum);
    if (body->attributes)
        pk_put_format(tree->out, ", attributes %" PRIu32, body->attributes);
    pk_put_char(tree->out, '\n');
}

static void put_branches(struct tree *tree, const struct pk_body *body);

static void put_inlinee(struct tree *tree, const struct pk_body *inlinee, bool is_last)
{
    const struct pk_style *style = &tree->page->style;
    begin_row(tree, &inlinee->total, is_last, inlinee->site);
    pk_put_string(tree->out, " inlines ");
    pk_put_string(tree->out, style->cool);
    pk_spell_name(tree->out, &tree->page->speller, inlinee->name);
    pk_put_string(tree->out, style->reset);
    end_row_with_metadata(tree, inlinee);
    size_t size = tree->guides.size;
    if (style->unicode)
        pk_put_string(&tree->guides, is_last ? "  " : "\u2502 ");
    else
        pk_put_string(&tree->guides, is_last ? "   " : "|  ");
    put_branches(tree, inlinee);
    tree->guides.size = size;
}

/* Lines, vtables and inlinees together, in the order of the source. */
static void put_branches(struct tree *tree, const struct pk_body *body)
{
    struct pk_targets targets = {body->targets, body->target_count};
    struct pk_targets vtables = {body->vtables, body->vtable_count};
    size_t line = 0, inlinee = 0, left = (size_t)body->line_count + body->inlinee_count;
    while (left || vtables.count) {
        pk_loc site = inlinee < body->inlinee_count ? body->inlinees[inlinee].site : UINT64_MAX;
        pk_loc vtable = vtables.count ? vtables.items->loc : UINT64_MAX;
        if (line < body->line_count && body->lines[line].loc <= PK_MIN(site, vtable)) {
            const struct pk_line *row = &body->lines[line++];
            begin_row(tree, &row->count, --left + vtables.count == 0, row->loc);
            end_row_with_targets(tree, " calls ", pk_targets_take(&targets, row->loc));
        } else if (vtables.count && vtable <= site) {
            struct pk_targets here = pk_targets_take(&vtables, vtable);
            begin_row(tree, NULL, left + vtables.count == 0, vtable);
            end_row_with_targets(tree, " vtables ", here);
        } else {
            put_inlinee(tree, &body->inlinees[inlinee++], --left + vtables.count == 0);
        }
    }
}

static void put_trees(void *context, size_t piece, struct pk_buffer *out)
{
    const struct page *page = context;
    struct tree tree = {.page = page, .out = out};
    size_t end = PK_MIN((piece + 1) * FUNCTIONS_PER_PIECE, page->count);
    for (size_t i = piece * FUNCTIONS_PER_PIECE; i < end; i++) {
        const struct pk_function *function = &page->profile->functions.items[i];
        uint64_t largest = pk_body_max_count(&function->body);
        tree.total = function->body.total;
        tree.count_width = strlen(pk_grouped(PK_MAX(tree.total, largest)).text);
        pk_put_format(out, "\n%s", page->style.bold);
        pk_spell_key(out, &page->speller, page->profile, function->context);
        pk_put_format(out, "%s\n  total %s (%.1f%% of the profile), head %s", page->style.reset,
                      pk_grouped(tree.total).text, pk_percent(tree.total, page->stats->samples),
                      pk_grouped(function->head).text);
        end_row_with_metadata(&tree, &function->body);
        put_branches(&tree, &function->body);
    }
    pk_buffer_fini(&tree.guides);
    pk_vector_fini(&tree.scratch);
}

void pk_show_text(struct pk_output *output, const struct pk_profile *profile,
                  const struct pk_profile_stats *stats, const struct pk_show_options *options)
{
    struct page page = {profile, stats, pk_style_for(output),
                        pk_printable_speller(&profile->names, options->demangle), options->count};
    put_overview(&output->buffer, &page);
    if (options->detail)
        pk_output_pieces(output, profile->threads,
                         (page.count + FUNCTIONS_PER_PIECE - 1) / FUNCTIONS_PER_PIECE, put_trees,
                         &page);
    else if (page.count)
        put_hottest(&output->buffer, &page);
    pk_speller_fini(&page.speller);
}
