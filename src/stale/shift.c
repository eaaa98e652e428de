/*
 * Between two anchors that moved alike, every line moves with them. Where they did not, there is an
 * edit somewhere between. Source lines show where, by the pattern of those that have code: a second
 * diff aligns them. Probe ids have no such pattern, and a wrong count under a new checksum does
 * more harm than none, so there nothing is guessed.
 */
#include "stale/shift.h"

#include "object/probes.h"

/* To outweigh PK_SHIFT_COST takes three pairs of lines in dense code, and one in sparse code. */
enum { LEAST_WEIGHT = 6, GREATEST_WEIGHT = PK_SHIFT_COST + 1 };
/* The shifts tried are those within a band of either anchor's: wide towards the other anchor's. */
enum { INNER_BAND = 48, OUTER_BAND = 4 };

struct anchor {
    int32_t line, shift;
};

/* The lines strictly between two anchors. */
struct gap {
    const struct pk_built_function *function;
    struct pk_flat_line *lines;
    size_t count;
    struct anchor before, after;
    bool is_last; /* the second anchor is only the function's end */
};

/* Lines that would run into the next anchor have been deleted. */
static void follow(struct pk_flat_line *lines, size_t count, int32_t shift, int32_t limit)
{
    for (size_t i = 0; i < count; i++) {
        int32_t to = (int32_t)lines[i].from + shift;
        lines[i].to = to < limit ? (uint32_t)to : PK_DROPPED_LINE;
    }
}

static int32_t limit_of(const struct gap *gap)
{
    return gap->is_last ? PK_NEGATIVE_LINES : gap->after.line + gap->after.shift;
}

/* The more empty lines around it, the less likely a line is to be hit by chance. */
static int32_t weight_of(const struct pk_built_function *function, uint32_t index)
{
    const uint32_t *lines = function->lines.items;
    uint32_t first = index - (index > 0), last = index + (index + 1 < function->lines.count);
    uint32_t empty = (lines[last] - lines[first]) - (last - first);
    return (int32_t)PK_MIN(LEAST_WEIGHT + empty, (uint32_t)GREATEST_WEIGHT);
}

static void add_line_pairs(const struct gap *gap, uint32_t index, pk_anchor_pairs *pairs)
{
    int32_t low = PK_MIN(gap->before.shift, gap->after.shift);
    int32_t high = PK_MAX(gap->before.shift, gap->after.shift);
    int32_t floor = gap->before.line + gap->before.shift;
    for (int32_t shift = low - OUTER_BAND; shift <= high + OUTER_BAND; shift++) {
        if (shift > low + INNER_BAND)
            shift = PK_MAX(shift, high - INNER_BAND);
        int32_t to = (int32_t)gap->lines[index].from + shift;
        uint32_t found = pk_built_find_line(gap->function, to);
        if (found != PK_NONE && to > floor && to < limit_of(gap))
            *pk_vector_add(pairs) = (struct pk_anchor_pair){index, (uint32_t)(to - floor), shift,
                                                            weight_of(gap->function, found), NULL};
    }
}

static void align_lines(const struct gap *gap)
{
    pk_anchor_pairs pairs = {0};
    /* A line whose call was not aligned has changed, and is no guide. */
    for (uint32_t i = 0; i < gap->count; i++)
        if (!gap->lines[i].has_site)
            add_line_pairs(gap, i, &pairs);
    pk_keep_best_chain(&pairs,
                       (struct pk_chain_ends){gap->before.shift, gap->after.shift,
                                              gap->is_last ? PK_SHIFT_COST / 2 : PK_SHIFT_COST});
    size_t done = 0;
    int32_t shift = gap->before.shift;
    for (size_t i = 0; i < pairs.count; i++) {
        const struct pk_anchor_pair *pair = &pairs.items[i];
        follow(gap->lines + done, pair->old_index - done, shift,
               (int32_t)gap->lines[pair->old_index].from + pair->shift);
        done = pair->old_index;
        shift = pair->shift;
    }
    follow(gap->lines + done, gap->count - done, shift, limit_of(gap));
    pk_vector_fini(&pairs);
}

/* Drops the gap's probes, but for the one just before the next call: that is the call's block. */
static void drop_probes(const struct gap *gap)
{
    for (size_t i = 0; i < gap->count; i++) {
        int32_t from = (int32_t)gap->lines[i].from, to = from + gap->after.shift;
        bool known = !gap->is_last && from + 1 == gap->after.line &&
                     to > gap->before.line + gap->before.shift;
        gap->lines[i].to = known ? (uint32_t)to : PK_DROPPED_LINE;
    }
}

/* Whether the build lacks a line of GAP. A later end alone is no edit: profiles may stop short. */
static bool lacks_a_line(const struct gap *gap)
{
    for (size_t i = 0; i < gap->count; i++)
        if (!pk_built_has_line(gap->function, (int64_t)gap->lines[i].from + gap->before.shift) &&
            !pk_built_is_lineless(gap->function, gap->lines[i].from))
            return true;
    return false;
}

static void shift_gap(const struct gap *gap, bool probes)
{
    bool certain = gap->before.shift == gap->after.shift;
    if (certain || (gap->is_last && !probes && !lacks_a_line(gap)))
        follow(gap->lines, gap->count, gap->before.shift, limit_of(gap));
    else if (probes)
        drop_probes(gap);
    else
        align_lines(gap);
    for (size_t i = 0; i < gap->count; i++)
        gap->lines[i].certain = certain;
}

/* Moves GAP on to the lines between its anchors. */
static void next_gap(struct gap *gap, const struct pk_flat_line *end)
{
    gap->lines += gap->count;
    while (gap->lines < end && (int32_t)gap->lines->from <= gap->before.line)
        gap->lines++;
    gap->count = 0;
    while (gap->lines + gap->count < end && (int32_t)gap->lines[gap->count].from < gap->after.line)
        gap->count++;
}

void pk_shift_lines(struct pk_flat_function *flat, const struct pk_alignment *alignment)
{
    if (flat->lines.count == 0)
        return;
    bool probes = alignment->matching->build->has_probes;
    struct gap gap = {alignment->function, flat->lines.items,
                      .before.line = probes ? PK_ENTRY_PROBE : 0};
    const struct pk_flat_line *end = gap.lines + pk_flat_own_lines(flat);
    for (size_t i = 0; i < alignment->pairs.count; i++) {
        const struct pk_anchor_pair *pair = &alignment->pairs.items[i];
        pk_loc from = flat->sites.items[pair->old_index].from;
        gap.after = (struct anchor){(int32_t)pk_loc_offset(from), pair->shift};
        next_gap(&gap, end);
        shift_gap(&gap, probes);
        gap.before = gap.after;
    }
    gap.after = (struct anchor){PK_NEGATIVE_LINES, pk_flat_growth(flat, alignment->function)};
    gap.is_last = true;
    next_gap(&gap, end);
    shift_gap(&gap, probes);
}
