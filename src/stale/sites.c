/* Judges one flat function's call sites against the new build, and finds those that have moved. */
#include "object/discriminators.h"
#include "stale/shift.h"

/* How well a site agrees with the calls at some location. */
enum fit {
    NO_FIT,
    HIDDEN_FIT, /* the callee may be behind a stub or a tail call */
    INDIRECT_FIT,
    RENAMED_FIT,
    EXACT_FIT,
};

struct matcher {
    struct pk_alignment alignment;
    const struct pk_matching *matching;
    struct pk_flat_function *flat;
    const struct pk_built_function *function;
    bool *placed;     /* by site */
    bool *call_taken; /* by rank */
    bool *line_taken; /* by the index of the function's line */
    bool *pinned; /* by the index of the flat function's line: it goes where a site of it went */
};

static bool is_from_stacks(const struct pk_matching *matching)
{
    return matching->profile->flags & (PK_CONTEXTS | PK_PREINLINED);
}

/* A call stack has no frame for a function that has left by a tail call. */
static bool may_hide(const struct pk_matching *matching, pk_name called, pk_name seen)
{
    const struct pk_built_function *functions = matching->build->functions.items;

    return seen != PK_NONE && functions[called].makes_tail_calls &&
           (is_from_stacks(matching) || functions[seen].is_tail_called);
}

static enum fit fit_callee(const struct pk_matching *matching, pk_name called,
                           const struct pk_name_match *seen)
{
    if (called == PK_INDIRECT_CALLEE)
        return INDIRECT_FIT;
    if (called == seen->function)
        return seen->renamed ? RENAMED_FIT : EXACT_FIT;
    return called == PK_OUTSIDE_CALLEE || may_hide(matching, called, seen->function) ? HIDDEN_FIT
                                                                                     : NO_FIT;
}

static enum fit fit_calls(const struct matcher *matcher, const struct pk_site *site, pk_loc loc)
{
    struct pk_calls calls = pk_calls_at(matcher->function, loc);
    enum fit best = NO_FIT;
    for (size_t c = 0; c < calls.count; c++) {
        for (uint32_t i = 0; i < site->callee_count; i++) {
            enum fit fit = fit_callee(matcher->matching, calls.items[c].callee,
                                      &matcher->matching->name_matches[site->callees[i].name]);
            best = PK_MAX(best, fit);
        }
    }
    return best;
}

/* llvm-profgen 22 leaves some discriminators encoded in the frames of contexts. */
static enum fit fit_at(const struct matcher *matcher, const struct pk_site *site, pk_loc loc)
{
    enum fit fit = fit_calls(matcher, site, loc);
    if (fit != NO_FIT || !is_from_stacks(matcher->matching))
        return fit;
    pk_loc decoded =
        pk_loc_of(pk_loc_offset(loc), pk_base_discriminator(pk_loc_discriminator(loc)));
    return fit_calls(matcher, site, decoded) == NO_FIT ? NO_FIT : HIDDEN_FIT;
}

/* Whether SITE fits a call that lost its line when the optimiser merged it with other calls. */
static bool may_be_merged(const struct matcher *matcher, const struct pk_site *site)
{
    enum fit fit = fit_calls(matcher, site, PK_NO_LOC);
    return fit >= RENAMED_FIT || (fit == INDIRECT_FIT && site->callee_count > 1);
}

/* Whether SITE is a call that has lost its line, both in the profile and in this build. */
static bool is_lineless(const struct matcher *matcher, const struct pk_site *site)
{
    return pk_built_is_lineless(matcher->function, pk_loc_offset(site->from)) &&
           fit_calls(matcher, site, PK_NO_LOC) != NO_FIT;
}

/* Whether SITE had no line in the profiled build, so that its location means nothing. */
static bool is_stray(const struct matcher *matcher, const struct pk_site *site)
{
    const struct pk_flat_function *flat = matcher->flat;
    if (is_lineless(matcher, site))
        return true;
    return !matcher->matching->build->has_probes && pk_flat_own_lines(flat) < flat->lines.count &&
           pk_loc_offset(site->from) == pk_vector_last(&flat->lines)->from &&
           !pk_built_has_line(matcher->function, pk_loc_offset(site->from));
}

static void place(struct matcher *matcher, uint32_t index, const struct pk_call *call)
{
    struct pk_site *site = &matcher->flat->sites.items[index];
    site->to = call->loc;
    enum fit before = fit_at(matcher, site, site->from);
    if (before == EXACT_FIT || (before == INDIRECT_FIT && site->to == site->from))
        site->verdict = PK_SITE_MATCHED;
    else
        site->verdict = PK_SITE_RECOVERED;
    matcher->placed[index] = matcher->call_taken[call->rank] = true;
}

/* Pairs the sites that are where they were. Returns whether that leaves none in doubt. */
static bool pair_in_place(struct matcher *matcher)
{
    bool all = true;
    for (uint32_t i = 0; i < matcher->flat->sites.count; i++) {
        const struct pk_site *site = &matcher->flat->sites.items[i];
        enum fit fit = fit_at(matcher, site, site->from);
        if (fit >= INDIRECT_FIT)
            *pk_vector_add(&matcher->alignment.pairs) = (struct pk_anchor_pair){
                i, .call = pk_calls_at(matcher->function, site->from).items};
        all &= fit != NO_FIT || is_stray(matcher, site);
    }
    return all;
}

static void pair_by_diff(struct matcher *matcher)
{
    matcher->alignment.pairs.count = 0;
    for (uint32_t i = 0; i < matcher->flat->sites.count; i++)
        if (!is_stray(matcher, &matcher->flat->sites.items[i]))
            pk_alignment_add_by_callee(&matcher->alignment, i);
    pk_alignment_solve(&matcher->alignment);
}

/* The one free call to SITE's one callee, or NULL. */
static const struct pk_call *only_call_for(const struct matcher *matcher,
                                           const struct pk_site *site)
{
    pk_name callee = matcher->matching->name_matches[site->callees[0].name].function;
    struct pk_calls calls = pk_calls_to(matcher->function, callee);
    const struct pk_call *only = NULL;
    for (size_t i = 0; i < calls.count; i++) {
        if (matcher->call_taken[calls.items[i].rank])
            continue;
        if (only)
            return NULL;
        only = &calls.items[i];
    }
    return site->callee_count == 1 && only && only->loc != PK_NO_LOC ? only : NULL;
}

/* A call that was reordered is not in the chain. It is paired if no other site wants that call. */
static void place_reordered(struct matcher *matcher, bool same_probes)
{
    const struct pk_flat_function *flat = matcher->flat;
    const struct pk_call **wanted = pk_alloc_zeroed(flat->sites.count, sizeof *wanted);
    uint32_t *claims = pk_alloc_zeroed(matcher->function->calls.count, sizeof *claims);
    for (uint32_t i = 0; i < flat->sites.count; i++) {
        const struct pk_site *site = &flat->sites.items[i];
        bool optimised_away = same_probes && !pk_calls_at(matcher->function, site->from).count;
        if (!matcher->placed[i] && !optimised_away && !is_stray(matcher, site))
            wanted[i] = only_call_for(matcher, site);
        if (wanted[i])
            claims[wanted[i]->rank]++;
    }
    for (uint32_t i = 0; i < flat->sites.count; i++)
        if (wanted[i] && claims[wanted[i]->rank] == 1)
            place(matcher, i, wanted[i]);
    free(claims);
    free((void *)wanted);
}

/* A line goes with its first placed site, and no other line may land there. */
static void pin_lines(struct matcher *matcher)
{
    struct pk_flat_function *flat = matcher->flat;
    for (size_t i = flat->sites.count; i--;) {
        const struct pk_site *site = &flat->sites.items[i];
        if (!matcher->placed[i])
            continue;
        struct pk_flat_line *line = pk_flat_line(flat, pk_loc_offset(site->from));
        line->to = pk_loc_offset(site->to);
        line->certain = matcher->pinned[line - flat->lines.items] = true;
        matcher->line_taken[pk_built_find_line(matcher->function, line->to)] = true;
    }
    /* Line 0 holds the function's entry count, so it is kept even if its new line is taken. */
    for (size_t i = 0; i < flat->lines.count; i++) {
        struct pk_flat_line *line = &flat->lines.items[i];
        uint32_t index = pk_built_find_line(matcher->function, line->to);
        if (line->from && !matcher->pinned[i] && index != PK_NONE && matcher->line_taken[index])
            line->to = PK_DROPPED_LINE;
    }
}

/* Whether the binary may show no call at SITE though the source has one. */
static bool may_be_optimised_away(const struct matcher *matcher, const struct pk_site *site,
                                  bool same_probes)
{
    if (same_probes)
        return pk_calls_at(matcher->function, site->from).count == 0;
    if (matcher->matching->build->has_probes)
        return false;
    if (is_stray(matcher, site) || may_be_merged(matcher, site))
        return true;
    /* An inlined function can melt into its caller without leaving an instruction of its own. */
    return site->callees[0].inlined &&
           matcher->matching->name_matches[site->callees[0].name].function != PK_NONE &&
           pk_calls_at(matcher->function, site->to).count == 0;
}

/* A site without a call of its own moves with its line, unless it would pass for another there. */
static void judge_unplaced(const struct matcher *matcher, struct pk_site *site, bool same_probes)
{
    const struct pk_flat_line *line = pk_flat_line(matcher->flat, pk_loc_offset(site->from));
    if (is_lineless(matcher, site))
        return;
    site->verdict = PK_SITE_LOST;
    site->to = PK_DROPPED_LOC;
    if (line->to == PK_DROPPED_LINE)
        return;
    pk_loc to = pk_loc_of(line->to, pk_loc_discriminator(site->from));
    struct pk_calls calls = pk_calls_at(matcher->function, to);
    bool moved = to != site->from, fits = fit_at(matcher, site, to) != NO_FIT;
    if ((calls.count && matcher->call_taken[calls.items->rank]) ||
        (fits && moved && !line->certain))
        return;
    site->to = to;
    if (moved)
        site->verdict = fits ? PK_SITE_RECOVERED : PK_SITE_LOST;
    else if (fits || may_be_optimised_away(matcher, site, same_probes))
        site->verdict = PK_SITE_UNCHECKED;
}

/* The compiler trusts all of a record whose checksum fits, so most of the record must be placed. */
static bool deserves_new_checksum(const struct matcher *matcher)
{
    pk_u128 kept = 0, all = 0;
    for (size_t i = 0; i < matcher->flat->lines.count; i++) {
        const struct pk_flat_line *line = &matcher->flat->lines.items[i];
        all += line->samples;
        kept += line->to == PK_DROPPED_LINE ? 0 : line->samples;
    }
    return matcher->alignment.pairs.count && 2 * kept >= all;
}

static void leave_outdated(const struct matcher *matcher)
{
    struct pk_flat_function *flat = matcher->flat;
    flat->verdict = PK_FUNCTION_OUTDATED;
    for (size_t i = 0; i < flat->lines.count; i++)
        flat->lines.items[i].to = flat->lines.items[i].from;
    for (size_t i = 0; i < flat->sites.count; i++) {
        struct pk_site *site = &flat->sites.items[i];
        enum fit fit = fit_at(matcher, site, site->from);
        site->to = site->from;
        site->verdict = fit == EXACT_FIT || fit == INDIRECT_FIT ? PK_SITE_MATCHED
                        : fit == RENAMED_FIT                    ? PK_SITE_RECOVERED
                                                                : PK_SITE_LOST;
    }
}

static void match_sites(struct matcher *matcher)
{
    struct pk_flat_function *flat = matcher->flat;
    bool probes = matcher->matching->build->has_probes;
    bool changed = probes && flat->checksum && flat->checksum != matcher->function->checksum;
    bool same_probes = probes && !changed;

    bool in_place = pair_in_place(matcher);
    if (changed || (!probes && !in_place))
        pair_by_diff(matcher);
    for (size_t i = 0; i < matcher->alignment.pairs.count; i++)
        place(matcher, matcher->alignment.pairs.items[i].old_index,
              matcher->alignment.pairs.items[i].call);
    if (changed || !in_place)
        place_reordered(matcher, same_probes);
    if (!same_probes)
        pk_shift_lines(flat, &matcher->alignment);
    pin_lines(matcher);
    for (size_t i = 0; i < flat->sites.count; i++)
        if (!matcher->placed[i])
            judge_unplaced(matcher, &flat->sites.items[i], same_probes);

    if (changed && deserves_new_checksum(matcher))
        flat->verdict = PK_FUNCTION_RENEWED;
    else if (changed)
        leave_outdated(matcher);
}

void pk_matching_match_function(const struct pk_matching *matching, struct pk_flat_function *flat)
{
    const struct pk_built_function *function = pk_counterpart(matching, flat->name);
    if (!function) {
        bool has_symbol = matching->name_matches[flat->name].function != PK_NONE;
        flat->verdict = has_symbol ? PK_FUNCTION_UNCHECKED : PK_FUNCTION_MISSING;
        flat->sites.count = 0;
        return;
    }
    struct matcher matcher = {
        .alignment = {.matching = matching, .flat = flat, .function = function},
        .matching = matching,
        .flat = flat,
        .function = function,
        .placed = pk_alloc_zeroed(flat->sites.count, sizeof(bool)),
        .call_taken = pk_alloc_zeroed(function->calls.count, sizeof(bool)),
        .line_taken = pk_alloc_zeroed(function->lines.count, sizeof(bool)),
        .pinned = pk_alloc_zeroed(flat->lines.count, sizeof(bool)),
    };
    match_sites(&matcher);
    pk_vector_fini(&matcher.alignment.pairs);
    free(matcher.placed);
    free(matcher.call_taken);
    free(matcher.line_taken);
    free(matcher.pinned);
}
