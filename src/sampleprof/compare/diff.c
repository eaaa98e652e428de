#include "sampleprof/compare/diff.h"

#include <math.h>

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

static void classify(struct pk_diff *diff, const struct pk_function_overlap *function)
{
    struct pk_change change = {function,
                               pk_share_change(function->lines.samples, diff->totals.line_counts)};
    if (!pk_is_in_both(function)) {
        enum pk_change_kind kind = function->match.sides[PK_NEW] ? PK_APPEARED : PK_VANISHED;
        *pk_vector_add(&diff->changes[kind]) = change;
        return;
    }
    if (change.change != 0) {
        enum pk_change_kind kind = change.change > 0 ? PK_GAINED : PK_LOST;
        *pk_vector_add(&diff->changes[kind]) = change;
    }
    if (pk_is_renamed(diff->pair, function))
        *pk_vector_add(&diff->changes[PK_RENAMED]) = change;
    if (diff->totals.lines == PK_COUNTER_LINES &&
        function->match.sides[PK_OLD]->checksum != function->match.sides[PK_NEW]->checksum)
        *pk_vector_add(&diff->changes[PK_CHANGED_HASH]) = change;
    if (function->is_hot[PK_OLD] != function->is_hot[PK_NEW]) {
        enum pk_change_kind kind = function->is_hot[PK_NEW] ? PK_BECAME_HOT : PK_BECAME_COLD;
        *pk_vector_add(&diff->changes[kind]) = change;
    }
}

PK_ORDER(larger_change_first, struct pk_change, PK_COMPARE(fabs(b->change), fabs(a->change)));

struct pk_diff pk_diff_of(const struct pk_profile_pair *pair, struct pk_diff_totals totals)
{
    struct pk_diff diff = {
        .pair = pair, .totals = totals, .overlap = pk_overlap_of(pair, totals.hot_counts, true)};
    for (size_t i = 0; i < diff.overlap.rows.count; i++)
        classify(&diff, &diff.overlap.rows.items[i]);
    for (int kind = 0; kind < PK_CHANGE_KINDS; kind++)
        pk_sort(diff.changes[kind].items, diff.changes[kind].count, sizeof(struct pk_change),
                larger_change_first);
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
        if (fabs(change) > fabs(largest.change))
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

void pk_details_find(struct pk_details *details, const struct pk_diff *diff,
                     struct pk_function_pair function)
{
    details->inlinees.count = 0;
    for (int kind = 0; kind < PK_DETAIL_KINDS; kind++)
        details->of_kind[kind].count = 0;
    search_body(&(struct search){details, diff->totals.line_counts},
                pk_unpack_pair(details->unpackers, function), PK_NONE);
    for (int kind = 0; kind < PK_DETAIL_KINDS; kind++)
        pk_sort(details->of_kind[kind].items, details->of_kind[kind].count,
                sizeof(struct pk_detail), larger_detail_first);
}

void pk_details_fini(struct pk_details *details)
{
    pk_vector_fini(&details->inlinees);
    for (int side = 0; side < PK_SIDES; side++)
        pk_unpacker_fini(&details->unpackers[side]);
    for (int kind = 0; kind < PK_DETAIL_KINDS; kind++)
        pk_vector_fini(&details->of_kind[kind]);
}
