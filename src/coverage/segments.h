/* From regions to segments, and from segments to lines. coverage.h has an example. */
#ifndef PK_COVERAGE_SEGMENTS_H
#define PK_COVERAGE_SEGMENTS_H

#include "base/saturate.h"
#include "coverage/mapping.h"

enum { PK_COV_RECENT = 1024 };

/* A region with its count. */
struct pk_cov_span {
    pk_cov_place start, end;
    uint64_t count;
    enum pk_cov_region_kind kind;
};

/* It lasts until the next one starts. */
struct pk_cov_segment {
    pk_cov_place start;
    uint64_t count;
    uint32_t span; /* that gives it its count */
    bool has_count;
    bool is_entry; /* a region other than a gap starts here */
    bool is_gap;
};

/* One thread's memory. Starts zeroed. */
struct pk_cov_layout {
    PK_VECTOR(struct pk_cov_span) spans;
    PK_VECTOR(struct pk_cov_segment) segments;
    bool keeps_repeats; /* a segment that only repeats the count before it stays */
    PK_VECTOR(uint32_t) open, closed;
    size_t nested; /* this many open spans each lie within the one before, and so end in turn */
    uint32_t recent[PK_COV_RECENT]; /* spans, by a hash of their range; may be out of date */
};

/* A macro has its spans again for each use. Adding most of those up at once spares the sort. */
PK_INLINE void pk_cov_add_span(struct pk_cov_layout *layout, struct pk_cov_span span)
{
    uint32_t *recent = &layout->recent[pk_mix_pair(span.start, span.end) % PK_COV_RECENT];
    struct pk_cov_span *twin = *recent < layout->spans.count ? &layout->spans.items[*recent] : NULL;
    if (twin && twin->start == span.start && twin->end == span.end && twin->kind == span.kind) {
        pk_add_to(&twin->count, span.count);
        return;
    }
    *recent = (uint32_t)layout->spans.count;
    *pk_vector_add(&layout->spans) = span;
}

/* Sorts the spans, makes one of those that have the same range, and makes the segments. */
void pk_cov_lay_out(struct pk_cov_layout *layout);
void pk_cov_layout_fini(struct pk_cov_layout *layout);

/* The index of the span that has the range of REGION, after pk_cov_lay_out. */
uint32_t pk_cov_find_span(const struct pk_cov_layout *layout, const struct pk_cov_region *region);

/*
 * Walks the lines that have a count. Several come at once if no segment starts in them.
 *
 *     for (struct pk_cov_lines lines = pk_cov_lines_of(layout); pk_cov_next_lines(&lines);)
 */
struct pk_cov_lines {
    uint32_t first, last;
    uint64_t count;
    const struct pk_cov_segment *carried;    /* into the first from an earlier line; or NULL */
    const struct pk_cov_segment *own, *next; /* those from the one to the other start in them */
    const struct pk_cov_segment *begin, *end;
};

static inline struct pk_cov_lines pk_cov_lines_of(const struct pk_cov_layout *layout)
{
    const struct pk_cov_segment *segments = layout->segments.items;
    return (struct pk_cov_lines){.next = segments,
                                 .begin = segments,
                                 .end = segments ? segments + layout->segments.count : NULL};
}

/* A line's count is the largest of those of the carried segment, and of its own that pass this. */
static inline bool pk_cov_counts_for_line(const struct pk_cov_segment *segment)
{
    return segment->is_entry && segment->has_count && !segment->is_gap;
}

PK_INLINE bool pk_cov_next_lines(struct pk_cov_lines *lines)
{
    while (lines->next != lines->end) {
        const struct pk_cov_segment *own = lines->own = lines->next;
        const struct pk_cov_segment *carried = lines->carried = own > lines->begin ? own - 1 : NULL;
        uint32_t line = pk_cov_line(own->start);
        bool is_mapped = carried && carried->has_count;
        lines->count = is_mapped ? carried->count : 0;
        if (is_mapped && lines->last + 1 < line) {
            lines->first = lines->last + 1;
            lines->last = line - 1;
            return true;
        }
        is_mapped &= own->has_count || !own->is_entry;
        for (; own < lines->end && pk_cov_line(own->start) == line; own++) {
            is_mapped |= own->is_entry && own->has_count;
            if (pk_cov_counts_for_line(own))
                lines->count = PK_MAX(lines->count, own->count);
        }
        lines->next = own;
        lines->first = lines->last = line;
        if (is_mapped)
            return true;
    }
    return false;
}

#endif
