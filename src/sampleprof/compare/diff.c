#include "sampleprof/compare/diff.h"

#include <math.h>

#include "base/parallel.h"
#include "base/text_sort.h"
#include "sampleprof/model/summary.h"

/* Stored summaries may be older than the counts, so a profile would differ from its own copy. */
struct pk_diff_totals pk_diff_totals_of(const struct pk_profile_pair *pair, bool with_duplicates)
{
    struct pk_diff_totals totals = {.needed_flags =
                                        PK_PARTIAL | PK_FS_DISCRIMINATORS | PK_PREINLINED,
                                    .list_flags = pk_list_flags};
    for (int side = 0; side < PK_SIDES; side++) {
        const struct pk_profile *profile = &pair->sides[side];
        struct pk_sample_census census = {0};
        struct pk_summary summary = pk_summary_with_census(profile, &census);
        uint64_t hot_count = pk_summary_threshold(&summary, PK_HOT_CUTOFF);
        totals.hot_counts[side] = PK_MAX(hot_count, 1);
        totals.flags[side] = profile->flags;
        totals.symbols[side] = pk_names_count(&profile->symbols);
        totals.line_counts[side] = with_duplicates ? census.line_counts : summary.total;
    }
    return totals;
}

/* The bits of a positive double compare as it does. */
static struct pk_sort_key larger_first(double change, uint32_t index)
{
    uint64_t bits;
    memcpy(&bits, &(double){fabs(change)}, sizeof bits);
    return (struct pk_sort_key){~bits, .index = index};
}

static void classify(struct pk_diff *diff, uint32_t index)
{
    const struct pk_function_overlap *function = &diff->overlap.rows.items[index];
    double change = pk_share_change(function->lines.samples, diff->totals.line_counts);
    struct pk_sort_key key = larger_first(change, index);
    if (!pk_is_in_both(function)) {
        enum pk_change_kind kind = function->is_in[PK_NEW] ? PK_APPEARED : PK_VANISHED;
        *pk_vector_add(&diff->changes[kind]) = key;
        return;
    }
    if (change != 0) {
        enum pk_change_kind kind = change > 0 ? PK_GAINED : PK_LOST;
        *pk_vector_add(&diff->changes[kind]) = key;
    }
    if (pk_is_renamed(diff->pair, function))
        *pk_vector_add(&diff->changes[PK_RENAMED]) = key;
    if (diff->totals.lines == PK_COUNTER_LINES && function->checksums_differ)
        *pk_vector_add(&diff->changes[PK_CHANGED_HASH]) = key;
    if (function->is_hot[PK_OLD] != function->is_hot[PK_NEW]) {
        enum pk_change_kind kind = function->is_hot[PK_NEW] ? PK_BECAME_HOT : PK_BECAME_COLD;
        *pk_vector_add(&diff->changes[kind]) = key;
    }
}

static struct pk_text name_of_row(const void *context, size_t row)
{
    const struct pk_diff *diff = context;
    const struct pk_profile *keys = pk_pair_keys(diff->pair);
    return pk_name_text(
        &keys->names,
        pk_context_frame(&keys->contexts, diff->overlap.rows.items[row].context)->name);
}

struct sorting {
    const struct pk_diff *diff;
    size_t wanted;
};

/* Equal changes go by their keys. */
static void sort_changes(void *context, size_t kind, unsigned worker PK_UNUSED)
{
    const struct sorting *sorting = context;
    const struct pk_diff *diff = sorting->diff;
    pk_sort_keys_and_texts(diff->changes[kind].items, diff->changes[kind].count,
                           diff->trees->is_unsorted ? sorting->wanted : 0, name_of_row, diff,
                           pk_pair_keys(diff->pair)->threads);
}

struct pk_diff pk_diff_of(const struct pk_profile_pair *pair, const struct pk_tree_source *trees,
                          struct pk_diff_totals totals, size_t wanted)
{
    struct pk_diff diff = {pair, trees, totals,
                           .overlap = pk_overlap_of(pair, trees, totals.hot_counts, true)};
    for (uint32_t i = 0; i < diff.overlap.rows.count; i++)
        classify(&diff, i);
    pk_parallel_each(pk_pair_keys(pair)->threads, PK_CHANGE_KINDS, sort_changes,
                     &(struct sorting){&diff, wanted});
    return diff;
}

void pk_diff_fini(struct pk_diff *diff)
{
    pk_overlap_fini(&diff->overlap);
    for (int kind = 0; kind < PK_CHANGE_KINDS; kind++)
        pk_vector_fini(&diff->changes[kind]);
}

struct pk_function_change pk_largest_change(const struct pk_diff *diff)
{
    const struct pk_profile *keys = pk_pair_keys(diff->pair);
    uint64_t(*counts)[PK_SIDES] = pk_alloc_zeroed(pk_names_count(&keys->names), sizeof *counts);
    for (size_t i = 0; i < diff->overlap.rows.count; i++) {
        const struct pk_function_overlap *row = &diff->overlap.rows.items[i];
        uint64_t *sums = counts[pk_context_frame(&keys->contexts, row->context)->name];
        for (int side = 0; side < PK_SIDES; side++)
            pk_add_to(&sums[side], row->lines.samples[side]);
    }
    struct pk_function_change largest = {.name = PK_NONE};
    for (pk_name name = 0; name < pk_names_count(&keys->names); name++) {
        double change = pk_share_change(counts[name], diff->totals.line_counts);
        bool wins_tie = change != 0 && fabs(change) == fabs(largest.change) &&
                        diff->trees->is_unsorted &&
                        pk_text_compare(pk_name_text(&keys->names, name),
                                        pk_name_text(&keys->names, largest.name)) < 0;
        if (fabs(change) > fabs(largest.change) || wins_tie)
            largest = (struct pk_function_change){name, change};
    }
    free(counts);
    return largest;
}

struct search {
    struct pk_details *details;
    const uint64_t *wholes;
};

static void consider(const struct search *search, enum pk_detail_kind kind, struct pk_detail detail)
{
    detail.change = pk_share_change(detail.counts, search->wholes);
    if (detail.change != 0)
        *pk_vector_add(&search->details->of_kind[kind]) = detail;
}

static void search_lines(const struct search *search, struct pk_body_pair match, pk_context inlinee)
{
    struct pk_detail detail = {.inlinee = inlinee, .name = PK_NONE};
    struct pk_join lines = PK_JOIN(match, lines, line_count);
    while (pk_join_next_line(&lines, detail.counts)) {
        const struct pk_line *line = pk_join_either(&lines);
        detail.loc = line->loc;
        consider(search, PK_LINE_DETAIL, detail);
    }
}

static void search_targets(const struct search *search, struct pk_body_pair match,
                           pk_context inlinee)
{
    struct pk_join targets = PK_JOIN(match, targets, target_count);
    while (pk_join_next(&targets, sizeof(struct pk_target), pk_compare_targets)) {
        const struct pk_target *key = pk_join_either(&targets);
        struct pk_detail detail = {.inlinee = inlinee, .name = key->name, .loc = key->loc};
        for (int side = 0; side < PK_SIDES; side++) {
            const struct pk_target *target = targets.items[side];
            detail.counts[side] = target ? target->count : 0;
        }
        consider(search, PK_TARGET_DETAIL, detail);
    }
}

static void search_body(const struct search *search, struct pk_body_pair match, pk_context inlinee)
{
    search_lines(search, match, inlinee);
    search_targets(search, match, inlinee);
    struct pk_join inlinees = PK_JOIN(match, inlinees, inlinee_count);
    for (struct pk_body_pair inner; pk_join_next_inlinee(&inlinees, &inner);) {
        const struct pk_body *key = pk_join_either(&inlinees);
        if (inlinee == PK_NONE) {
            struct pk_detail detail = {.inlinee = PK_NONE, .name = key->name, .loc = key->site};
            for (int side = 0; side < PK_SIDES; side++)
                detail.counts[side] =
                    inner.bodies[side] ? pk_body_line_counts(inner.bodies[side]) : 0;
            consider(search, PK_INLINEE_DETAIL, detail);
        }
        *pk_vector_add(&search->details->inlinees) =
            (struct pk_frame){key->site, inlinee, key->name};
        search_body(search, inner, (pk_context)search->details->inlinees.count - 1);
    }
}

PK_ORDER(larger_detail_first, struct pk_detail, PK_COMPARE(fabs(b->change), fabs(a->change)));

/* Puts the targets of one site that changed equally into name order. They follow each other. */
static void sort_tied_targets(struct pk_detail *targets, size_t count, const struct pk_names *names)
{
    for (size_t i = 1; i < count; i++) {
        struct pk_detail held = targets[i], *hole = &targets[i];
        for (; hole > targets && hole[-1].loc == held.loc &&
               larger_detail_first(hole - 1, &held) == 0 &&
               pk_text_compare(pk_name_text(names, hole[-1].name), pk_name_text(names, held.name)) >
                   0;
             hole--)
            *hole = hole[-1];
        *hole = held;
    }
}

void pk_details_find(struct pk_details *details, const struct pk_diff *diff, pk_context function)
{
    details->inlinees.count = 0;
    for (int kind = 0; kind < PK_DETAIL_KINDS; kind++)
        details->of_kind[kind].count = 0;
    search_body(&(struct search){details, diff->totals.line_counts},
                diff->trees->unpack(diff->trees->data, function, details->unpackers), PK_NONE);
    for (int kind = 0; kind < PK_DETAIL_KINDS; kind++)
        pk_sort(details->of_kind[kind].items, details->of_kind[kind].count,
                sizeof(struct pk_detail), larger_detail_first);
    if (diff->trees->is_unsorted)
        sort_tied_targets(details->of_kind[PK_TARGET_DETAIL].items,
                          details->of_kind[PK_TARGET_DETAIL].count,
                          &pk_pair_keys(diff->pair)->names);
}

void pk_details_fini(struct pk_details *details)
{
    pk_vector_fini(&details->inlinees);
    for (int side = 0; side < PK_SIDES; side++)
        pk_unpacker_fini(&details->unpackers[side]);
    for (int kind = 0; kind < PK_DETAIL_KINDS; kind++)
        pk_vector_fini(&details->of_kind[kind]);
}
