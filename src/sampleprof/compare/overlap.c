#include "sampleprof/compare/overlap.h"

#include <math.h>

#include "base/parallel.h"

/* Half the last digit of a printed similarity. Closer than this to 0 or 1 is rounding error. */
static const double NEGLIGIBLE = 0.000005;

static void count_member(struct pk_venn *venn, bool in_old, bool in_new)
{
    venn->only[PK_OLD] += in_old && !in_new;
    venn->only[PK_NEW] += in_new && !in_old;
    venn->both += in_old && in_new;
}

/*
 * Tallies the lines of MATCH and its inlinees in ROW, whose samples are known. Returns how far
 * their shares of those samples moved, from 0 to 2 for a whole function.
 */
static double compare_lines(struct pk_function_overlap *row, struct pk_body_pair match,
                            const uint64_t *hot_counts)
{
    struct pk_line_overlap *sums = &row->lines;
    double moved = 0;
    struct pk_join lines = PK_JOIN(match, lines, line_count);
    for (uint64_t counts[PK_SIDES]; pk_join_next_line(&lines, counts);) {
        count_member(&sums->hot, counts[PK_OLD] >= hot_counts[PK_OLD],
                     counts[PK_NEW] >= hot_counts[PK_NEW]);
        if (!counts[PK_OLD] && !counts[PK_NEW])
            continue;
        for (int side = 0; side < PK_SIDES; side++) {
            pk_add_to(&sums->unique[side], lines.items[!side] ? 0 : counts[side]);
            row->max_count[side] = PK_MAX(row->max_count[side], counts[side]);
        }
        pk_add_to(&sums->lesser, PK_MIN(counts[PK_OLD], counts[PK_NEW]));
        pk_add_to(&sums->greater, PK_MAX(counts[PK_OLD], counts[PK_NEW]));
        moved += fabs(pk_share_change(counts, sums->samples));
    }
    struct pk_join inlinees = PK_JOIN(match, inlinees, inlinee_count);
    for (struct pk_body_pair inlinee; pk_join_next_inlinee(&inlinees, &inlinee);)
        moved += compare_lines(row, inlinee, hot_counts);
    return moved;
}

static uint64_t count_calls(const struct pk_body *body)
{
    uint64_t calls = 0;
    for (size_t i = 0; i < body->target_count; i++)
        pk_add_to(&calls, body->targets[i].count);
    for (size_t i = 0; i < body->inlinee_count; i++)
        pk_add_to(&calls, count_calls(&body->inlinees[i]));
    return calls;
}

/* The share of CALLS that the call targets of MATCH and its inlinees have on both sides. */
static double common_calls(struct pk_body_pair match, const uint64_t *calls)
{
    if (!match.bodies[PK_OLD] || !match.bodies[PK_NEW])
        return 0;
    double common = 0;
    struct pk_join targets = PK_JOIN(match, targets, target_count);
    while (pk_join_next(&targets, sizeof(struct pk_target), pk_compare_targets)) {
        const struct pk_target *before = targets.items[PK_OLD], *after = targets.items[PK_NEW];
        if (before && after)
            common +=
                fmin(pk_share(before->count, calls[PK_OLD]), pk_share(after->count, calls[PK_NEW]));
    }
    struct pk_join inlinees = PK_JOIN(match, inlinees, inlinee_count);
    for (struct pk_body_pair inlinee; pk_join_next_inlinee(&inlinees, &inlinee);)
        common += common_calls(inlinee, calls);
    return common;
}

struct comparison {
    struct pk_function_overlap *rows;
    const uint64_t *hot_counts;
    bool with_targets;
    struct pk_unpacker *unpackers; /* by worker, and then by side */
};

/* The similarities are, so far, only those of the function's inside. */
static void compare_function(const struct comparison *comparison, size_t index, unsigned worker)
{
    struct pk_function_overlap row = comparison->rows[index];
    struct pk_body_pair whole =
        pk_unpack_pair(&comparison->unpackers[(size_t)worker * PK_SIDES], row.match);
    for (int side = 0; side < PK_SIDES; side++)
        row.lines.samples[side] = whole.bodies[side] ? pk_body_line_counts(whole.bodies[side]) : 0;
    double inside = 1 - compare_lines(&row, whole, comparison->hot_counts) / 2;
    row.similarity = pk_is_in_both(&row) && inside >= NEGLIGIBLE ? inside : 0;
    for (int side = 0; side < PK_SIDES; side++)
        row.is_hot[side] =
            row.match.sides[side] && row.max_count[side] >= comparison->hot_counts[side];
    for (int side = 0; comparison->with_targets && side < PK_SIDES; side++)
        row.calls[side] = whole.bodies[side] ? count_calls(whole.bodies[side]) : 0;
    if (row.calls[PK_OLD] && row.calls[PK_NEW])
        row.target_similarity = common_calls(whole, row.calls);
    comparison->rows[index] = row;
}

static void compare_range(void *comparison, size_t first, size_t end, unsigned worker)
{
    for (size_t i = first; i < end; i++)
        compare_function(comparison, i, worker);
}

static void compare_functions(struct pk_overlap *overlap, unsigned threads,
                              const uint64_t *hot_counts, bool with_targets)
{
    enum { BATCH = 16 };
    size_t count = (size_t)threads * PK_SIDES;
    struct comparison comparison = {overlap->rows.items, hot_counts, with_targets,
                                    pk_alloc_zeroed(count, sizeof *comparison.unpackers)};
    pk_parallel_ranges(threads, overlap->rows.count, BATCH, compare_range, &comparison);
    for (size_t i = 0; i < count; i++)
        pk_unpacker_fini(&comparison.unpackers[i]);
    free(comparison.unpackers);
}

static void add_function(struct pk_overlap *overlap, const struct pk_function_overlap *row)
{
    struct pk_line_overlap *sums = &overlap->lines;
    for (int side = 0; side < PK_SIDES; side++) {
        pk_add_to(&sums->samples[side], row->lines.samples[side]);
        pk_add_to(&sums->unique[side], row->lines.unique[side]);
        pk_add_to(&overlap->calls[side], row->calls[side]);
        sums->hot.only[side] += row->lines.hot.only[side];
    }
    pk_add_to(&sums->lesser, row->lines.lesser);
    pk_add_to(&sums->greater, row->lines.greater);
    sums->hot.both += row->lines.hot.both;
    count_member(&overlap->functions, row->match.sides[PK_OLD], row->match.sides[PK_NEW]);
    count_member(&overlap->hot_functions, row->is_hot[PK_OLD], row->is_hot[PK_NEW]);
}

/*
 * A function is less alike the more its share changed, which lowers *SIMILARITY. Returns its part
 * of the whole similarity, in which it counts by the mean of its shares.
 */
static double weigh(double *similarity, const uint64_t *counts, const uint64_t *wholes)
{
    double before = pk_share(counts[PK_OLD], wholes[PK_OLD]);
    double after = pk_share(counts[PK_NEW], wholes[PK_NEW]);
    *similarity *= 1 - fabs(after - before);
    return *similarity * (before + after) / 2;
}

static void weigh_functions(struct pk_overlap *overlap)
{
    double lines = 0, targets = 0;
    for (size_t i = 0; i < overlap->rows.count; i++) {
        struct pk_function_overlap *row = &overlap->rows.items[i];
        lines += weigh(&row->similarity, row->lines.samples, overlap->lines.samples);
        targets += weigh(&row->target_similarity, row->calls, overlap->calls);
    }
    overlap->similarity = lines > 1 - NEGLIGIBLE ? 1 : lines;
    overlap->target_similarity = targets > 1 - NEGLIGIBLE || !overlap->calls[PK_OLD] ? 1 : targets;
}

struct pk_overlap pk_overlap_of(const struct pk_profile_pair *pair,
                                const uint64_t hot_counts[PK_SIDES], bool with_targets)
{
    const struct pk_profile *keys = pk_pair_keys(pair);
    struct pk_overlap overlap = {0};
    struct pk_function_pair *matches = pk_match_functions(&pair->sides[PK_OLD], keys);
    for (pk_context context = 0; context < keys->contexts.frames.count; context++)
        if (matches[context].sides[PK_OLD] || matches[context].sides[PK_NEW])
            *pk_vector_add(&overlap.rows) =
                (struct pk_function_overlap){.context = context, .match = matches[context]};
    free(matches);

    compare_functions(&overlap, keys->threads, hot_counts, with_targets);
    for (size_t i = 0; i < overlap.rows.count; i++)
        add_function(&overlap, &overlap.rows.items[i]);
    weigh_functions(&overlap);
    return overlap;
}

void pk_overlap_fini(struct pk_overlap *overlap)
{
    pk_vector_fini(&overlap->rows);
}
