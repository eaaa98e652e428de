#include "coverage/segments.h"

#include "base/sort.h"

#define AFTER_ALL UINT64_MAX

PK_ORDER(by_range, struct pk_cov_span, PK_THEN(PK_RISING(start), PK_FALLING(end)));
PK_ORDER(by_range_and_kind, struct pk_cov_span, PK_THEN(by_range(a, b), PK_RISING(kind)));

/* The copies of a template or a macro add up. But a macro's use must not count as its code too. */
static void collapse_spans(struct pk_cov_layout *layout)
{
    struct pk_cov_span *spans = layout->spans.items;
    pk_sort(spans, layout->spans.count, sizeof *spans, by_range_and_kind);
    size_t kept = 0;
    for (size_t i = 0; i < layout->spans.count; i++) {
        if (!kept || by_range(&spans[kept - 1], &spans[i]) != 0)
            spans[kept++] = spans[i];
        else if (spans[kept - 1].kind == spans[i].kind)
            pk_add_to(&spans[kept - 1].count, spans[i].count);
    }
    layout->spans.count = kept;
}

static void add_blank(struct pk_cov_layout *layout, pk_cov_place start, bool is_entry)
{
    *pk_vector_add(&layout->segments) =
        (struct pk_cov_segment){start, .span = PK_NONE, .is_entry = is_entry};
}

PK_INLINE void add_segment(struct pk_cov_layout *layout, pk_cov_place start, uint32_t index,
                           bool is_entry)
{
    const struct pk_cov_span *span = &layout->spans.items[index];
    bool has_count = span->kind != PK_COV_SKIPPED;
    if (!is_entry && layout->segments.count && !layout->keeps_repeats) {
        const struct pk_cov_segment *last = pk_vector_last(&layout->segments);
        if (!last->is_entry && last->count == span->count && last->has_count == has_count)
            return;
    }
    *pk_vector_add(&layout->segments) = (struct pk_cov_segment){
        start, span->count, index, has_count, is_entry, span->kind == PK_COV_GAP};
}

PK_INLINE void open_span(struct pk_cov_layout *layout, uint32_t index)
{
    const struct pk_cov_span *spans = layout->spans.items;
    size_t count = layout->open.count++;
    layout->nested += layout->nested == count &&
                      (!count || spans[index].end <= spans[layout->open.items[count - 1]].end);
    layout->open.items[count] = index;
}

/* Moves the open spans that end by LIMIT to the closed ones: by end, the last opened first. */
PK_INLINE void take_closed(struct pk_cov_layout *layout, pk_cov_place limit)
{
    const struct pk_cov_span *spans = layout->spans.items;
    uint32_t *open = layout->open.items, *closed = layout->closed.items;
    size_t kept = layout->open.count, count = 0;
    for (; kept && (kept > layout->nested || spans[open[kept - 1]].end <= limit); kept--) {
        uint32_t index = open[kept - 1];
        if (spans[index].end > limit)
            continue;
        size_t hole = count++;
        for (; hole && spans[closed[hole - 1]].end > spans[index].end; hole--)
            closed[hole] = closed[hole - 1];
        closed[hole] = index;
    }
    layout->closed.count = count;
    size_t end = layout->open.count;
    layout->open.count = layout->nested = kept;
    for (size_t i = kept; i < end; i++)
        if (spans[open[i]].end > limit)
            open_span(layout, open[i]);
}

/* Where a span ends before LIMIT, the text goes on with the count of the one around it. */
PK_INLINE void close_spans(struct pk_cov_layout *layout, pk_cov_place limit)
{
    take_closed(layout, limit);
    const uint32_t *closed = layout->closed.items;
    for (size_t i = 0; i < layout->closed.count; i++) {
        pk_cov_place end = layout->spans.items[closed[i]].end;
        bool has_next = i + 1 < layout->closed.count;
        if (end == limit || (has_next && layout->spans.items[closed[i + 1]].end == end))
            continue;
        if (has_next || layout->open.count)
            add_segment(layout, end, has_next ? closed[i + 1] : *pk_vector_last(&layout->open),
                        false);
        else
            add_blank(layout, end, false);
    }
}

/* An empty span has no text to give its count to. */
static void pass_empty_span(struct pk_cov_layout *layout, uint32_t index)
{
    const struct pk_cov_span *span = &layout->spans.items[index];
    uint32_t around = layout->open.count ? *pk_vector_last(&layout->open) : index;
    bool is_entry = span->kind != PK_COV_GAP;
    if (span->kind != PK_COV_SKIPPED && index + 1 < layout->spans.count) {
        add_segment(layout, span->start, around, is_entry);
        return;
    }
    add_blank(layout, span->start, is_entry);
    if (around != index)
        add_segment(layout, span->start, around, false);
}

void pk_cov_lay_out(struct pk_cov_layout *layout)
{
    collapse_spans(layout);
    size_t count = layout->spans.count;
    layout->segments.count = layout->open.count = layout->closed.count = layout->nested = 0;
    pk_vector_reserve(&layout->open, count);
    pk_vector_reserve(&layout->closed, count);
    for (uint32_t i = 0; i < count; i++) {
        const struct pk_cov_span *span = &layout->spans.items[i];
        close_spans(layout, span->start);
        if (span->start == span->end) {
            pass_empty_span(layout, i);
            continue;
        }
        if (i + 1 == count || span[1].start != span->start)
            add_segment(layout, span->start, i, span->kind != PK_COV_GAP);
        open_span(layout, i);
    }
    close_spans(layout, AFTER_ALL);
}

uint32_t pk_cov_find_span(const struct pk_cov_layout *layout, const struct pk_cov_region *region)
{
    struct pk_cov_span wanted = {region->start, .end = region->end};
    return (uint32_t)pk_count_below(&wanted, layout->spans.items, layout->spans.count,
                                    sizeof wanted, by_range);
}

void pk_cov_layout_fini(struct pk_cov_layout *layout)
{
    pk_vector_fini(&layout->spans);
    pk_vector_fini(&layout->segments);
    pk_vector_fini(&layout->open);
    pk_vector_fini(&layout->closed);
}
