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

/* The state of comparing the lines of one function. */
struct line_tally {
    struct pk_line_overlap sums; /* whose samples are known beforehand */
    uint64_t hot_counts[PK_SIDES], max_counts[PK_SIDES];
    struct pk_venn hot;
};

/*
 * Tallies the lines of MATCH and its inlinees. Returns how far their shares of the samples moved,
 * from 0 to 2 for a whole function.
 */
static double compare_lines(struct line_tally *tally, struct pk_body_pair match)
{
    struct pk_line_overlap *sums = &tally->sums;
    double moved = 0;
    struct pk_join lines = PK_JOIN(match, lines, line_count);
    for (uint64_t counts[PK_SIDES]; pk_join_next_line(&lines, counts);) {
        count_member(&tally->hot, counts[PK_OLD] >= tally->hot_counts[PK_OLD],
                     counts[PK_NEW] >= tally->hot_counts[PK_NEW]);
        if (!counts[PK_OLD] && !counts[PK_NEW])
            continue;
        for (int side = 0; side < PK_SIDES; side++) {
            pk_add_to(&sums->unique[side], lines.items[!side] ? 0 : counts[side]);
            tally->max_counts[side] = PK_MAX(tally->max_counts[side], counts[side]);
        }
        pk_add_to(&sums->lesser, PK_MIN(counts[PK_OLD], counts[PK_NEW]));
        pk_add_to(&sums->greater, PK_MAX(counts[PK_OLD], counts[PK_NEW]));
        moved += fabs(pk_share_change(counts, sums->samples));
    }
    struct pk_join inlinees = PK_JOIN(match, inlinees, inlinee_count);
    for (struct pk_body_pair inlinee; pk_join_next_inlinee(&inlinees, &inlinee);)
        moved += compare_lines(tally, inlinee);
    return moved;
}

static void add_up(const struct pk_body *body, uint64_t *samples, uint64_t *calls)
{
    for (size_t i = 0; i < body->line_count; i++)
        pk_add_to(samples, body->lines[i].count);
    for (size_t i = 0; i < body->target_count; i++)
        pk_add_to(calls, body->targets[i].count);
    for (size_t i = 0; i < body->inlinee_count; i++)
        add_up(&body->inlinees[i], samples, calls);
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

/* One thread's part of the work. Its sums have no rows. */
struct comparer {
    struct pk_overlap sums;
    struct pk_unpacker unpackers[PK_SIDES];
};

struct comparison {
    const struct pk_tree_source *trees;
    const uint64_t *hot_counts;
    bool with_targets;
    PK_VECTOR(pk_context) keys; /* by row */
    struct pk_function_overlap *rows;
    struct comparer *comparers; /* by worker */
};

static void add_venn(struct pk_venn *sum, const struct pk_venn *more)
{
    sum->only[PK_OLD] += more->only[PK_OLD];
    sum->only[PK_NEW] += more->only[PK_NEW];
    sum->both += more->both;
}

static void add_counts(struct pk_overlap *overlap, const struct pk_line_overlap *lines,
                       const uint64_t *calls)
{
    struct pk_line_overlap *sums = &overlap->lines;
    for (int side = 0; side < PK_SIDES; side++) {
        pk_add_to(&sums->samples[side], lines->samples[side]);
        pk_add_to(&sums->unique[side], lines->unique[side]);
        pk_add_to(&overlap->calls[side], calls[side]);
    }
    pk_add_to(&sums->lesser, lines->lesser);
    pk_add_to(&sums->greater, lines->greater);
}

/* The similarities are, so far, only those of the function's inside. */
static void compare_function(const struct comparison *comparison, size_t index,
                             struct comparer *comparer)
{
    struct pk_function_overlap *row = &comparison->rows[index];
    *row = (struct pk_function_overlap){.context = comparison->keys.items[index]};
    struct pk_body_pair whole =
        comparison->trees->unpack(comparison->trees->data, row->context, comparer->unpackers);
    struct line_tally tally = {
        .hot_counts = {comparison->hot_counts[PK_OLD], comparison->hot_counts[PK_NEW]}};
    for (int side = 0; side < PK_SIDES; side++)
        if ((row->is_in[side] = whole.bodies[side]))
            add_up(whole.bodies[side], &tally.sums.samples[side], &row->calls[side]);
    double inside = 1 - compare_lines(&tally, whole) / 2;
    row->lines = tally.sums;
    row->max_new_count = tally.max_counts[PK_NEW];
    for (int side = 0; side < PK_SIDES; side++)
        row->is_hot[side] = row->is_in[side] && tally.max_counts[side] >= tally.hot_counts[side];
    if (whole.bodies[PK_OLD] && whole.bodies[PK_NEW]) {
        row->similarity = inside >= NEGLIGIBLE ? inside : 0;
        row->checksums_differ = whole.bodies[PK_OLD]->checksum != whole.bodies[PK_NEW]->checksum;
    }
    if (comparison->with_targets && row->calls[PK_OLD] && row->calls[PK_NEW])
        row->target_similarity = common_calls(whole, row->calls);

    struct pk_overlap *sums = &comparer->sums;
    add_counts(sums, &row->lines, row->calls);
    add_venn(&sums->hot_lines, &tally.hot);
    count_member(&sums->functions, row->is_in[PK_OLD], row->is_in[PK_NEW]);
    count_member(&sums->hot_functions, row->is_hot[PK_OLD], row->is_hot[PK_NEW]);
}

static void compare_range(void *context, size_t first, size_t end, unsigned worker)
{
    const struct comparison *comparison = context;
    const struct pk_tree_source *trees = comparison->trees;
    for (size_t i = first; i < end; i++) {
        if (trees->prefetch && (i - first) % PK_KEYS_AHEAD == 0)
            trees->prefetch(trees->data, &comparison->keys.items[i],
                            PK_MIN(end - i, (size_t)PK_KEYS_AHEAD));
        compare_function(comparison, i, &comparison->comparers[worker]);
    }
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
                                const struct pk_tree_source *trees,
                                const uint64_t hot_counts[PK_SIDES], bool with_targets)
{
    enum { BATCHES_PER_THREAD = 256 };
    const struct pk_profile *keys = pk_pair_keys(pair);
    struct comparison comparison = {
        trees, hot_counts, with_targets,
        .comparers = pk_alloc_zeroed(keys->threads, sizeof *comparison.comparers)};
    for (pk_context key = 0; key < keys->contexts.frames.count; key++)
        if (trees->has_either(trees->data, key))
            *pk_vector_add(&comparison.keys) = key;
    size_t count = comparison.keys.count;
    comparison.rows = pk_alloc(count, sizeof *comparison.rows);
    pk_parallel_ranges(keys->threads, count, count / BATCHES_PER_THREAD / keys->threads + 1,
                       compare_range, &comparison);

    struct pk_overlap overlap = {.rows = {comparison.rows, count, count}};
    for (struct comparer *part = comparison.comparers; part < comparison.comparers + keys->threads;
         part++) {
        add_counts(&overlap, &part->sums.lines, part->sums.calls);
        add_venn(&overlap.hot_lines, &part->sums.hot_lines);
        add_venn(&overlap.functions, &part->sums.functions);
        add_venn(&overlap.hot_functions, &part->sums.hot_functions);
        for (int side = 0; side < PK_SIDES; side++)
            pk_unpacker_fini(&part->unpackers[side]);
    }
    free(comparison.comparers);
    pk_vector_fini(&comparison.keys);
    weigh_functions(&overlap);
    return overlap;
}

void pk_overlap_fini(struct pk_overlap *overlap)
{
    pk_vector_fini(&overlap->rows);
}
