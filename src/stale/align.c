#include "stale/align.h"

#include "base/sort.h"

/* Keeps the work near linear where a function calls one callee thousands of times. */
enum { PAIR_BUDGET = 1 << 20, LEAST_WINDOW = 32 };
/* How many lines on either side of a site have a say in where it went. */
enum { NEIGHBOURS = 3 };

PK_ORDER(compare_locs, struct pk_call, PK_RISING(loc));

struct pk_calls pk_alignment_calls_near(const struct pk_alignment *alignment, uint32_t site,
                                        struct pk_calls calls)
{
    while (calls.count && calls.items[calls.count - 1].loc == PK_NO_LOC)
        calls.count--;
    const struct pk_flat_function *flat = alignment->flat;
    size_t window = PK_MAX(PAIR_BUDGET / flat->callees.count, (size_t)LEAST_WINDOW);
    if (calls.count <= window)
        return calls;
    struct pk_call key = {.loc = flat->sites.items[site].from};
    size_t middle = pk_count_below(&key, calls.items, calls.count, sizeof key, compare_locs);
    size_t first = PK_MIN(pk_saturating_subtract(middle, window / 2), calls.count - window);
    return (struct pk_calls){calls.items + first, window};
}

/* How many of the lines around LINE the new build has, SHIFT further on. */
static int32_t count_neighbours(const struct pk_alignment *alignment, uint32_t line, int32_t shift)
{
    const struct pk_flat_function *flat = alignment->flat;
    size_t middle = (size_t)(pk_flat_line(flat, line) - flat->lines.items);
    size_t end = PK_MIN(middle + NEIGHBOURS + 1, flat->lines.count);
    int32_t found = 0;
    for (size_t i = pk_saturating_subtract(middle, NEIGHBOURS); i < end; i++)
        found += pk_built_has_line(alignment->function, (int64_t)flat->lines.items[i].from + shift);
    return found;
}

void pk_alignment_add(struct pk_alignment *alignment, uint32_t site, const struct pk_call *call,
                      int32_t weight)
{
    pk_loc from = alignment->flat->sites.items[site].from;
    int32_t shift = (int32_t)pk_loc_offset(call->loc) - (int32_t)pk_loc_offset(from);
    /* Probe ids have no gaps, so their neighbours say nothing. */
    if (!alignment->matching->build->has_probes)
        weight += count_neighbours(alignment, pk_loc_offset(from), shift);
    weight -= pk_loc_discriminator(call->loc) != pk_loc_discriminator(from);
    *pk_vector_add(&alignment->pairs) =
        (struct pk_anchor_pair){site, call->rank, shift, weight, call};
}

static void add_pairs(struct pk_alignment *alignment, uint32_t site, pk_name callee, int32_t weight)
{
    struct pk_calls calls =
        pk_alignment_calls_near(alignment, site, pk_calls_to(alignment->function, callee));
    for (size_t i = 0; i < calls.count; i++)
        pk_alignment_add(alignment, site, &calls.items[i], weight);
}

void pk_alignment_add_by_callee(struct pk_alignment *alignment, uint32_t site)
{
    const struct pk_site *profiled = &alignment->flat->sites.items[site];
    const struct pk_name_match *name_matches = alignment->matching->name_matches;
    for (uint32_t i = 0; i < profiled->callee_count; i++)
        add_pairs(alignment, site, name_matches[profiled->callees[i].name].function,
                  PK_SAME_CALLEE_WEIGHT);
    if (profiled->callee_count > 1)
        add_pairs(alignment, site, PK_INDIRECT_CALLEE, PK_LIKELY_WEIGHT);
    else if (name_matches[profiled->callees[0].name].function != PK_NONE)
        add_pairs(alignment, site, PK_INDIRECT_CALLEE, PK_POSSIBLE_WEIGHT);
}

void pk_alignment_solve(struct pk_alignment *alignment)
{
    int32_t growth = pk_flat_growth(alignment->flat, alignment->function);
    pk_keep_best_chain(&alignment->pairs, (struct pk_chain_ends){0, growth, PK_SHIFT_COST / 2});
}
