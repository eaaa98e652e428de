/*
 * Finds the new names of *orphans*, the profiled functions that the binary lacks, among its
 * *newcomers*, the functions that the profile has never heard of. A pair is proposed when a caller
 * calls the one where it called the other, when they call the same functions, or when their names
 * have one stem: they differ only in a suffix, an ABI tag or a crate hash. It is accepted if
 * the bodies resemble each other and neither has as good a proposal from elsewhere. A rename is
 * evidence for its callers and callees, so this goes on in rounds.
 */
#include "base/sort.h"
#include "names/canonical.h"
#include "names/rust.h"
#include "names/stem.h"
#include "stale/align.h"

enum { MAX_ROUNDS = 32, MAX_CANDIDATES = 256 };

/* Resemblance is in percent. */
enum { SIMILAR = 60, VERY_SIMILAR = 80, SAME = 95, SAME_STEM_BONUS = 1000 };

/* This many different callees tell a function from others. */
enum { TELLING_CALLEES = 3 };

struct proposal {
    pk_name orphan, newcomer;
    uint64_t score;
};

/* Sorted pairs, in which minor is a newcomer. */
typedef PK_VECTOR(struct pk_sort_key) newcomer_index;

struct renamer {
    struct pk_matching *matching;
    const struct pk_built_function *functions;
    bool *is_newcomer; /* by the build's name */
    struct pk_names stems;
    struct pk_buffer spelling;
    newcomer_index by_stem, by_callee;
    PK_VECTOR(struct proposal) proposals;
};

static bool is_orphan(const struct renamer *renamer, pk_name name)
{
    const struct pk_name_match *name_match = &renamer->matching->name_matches[name];
    return name_match->function == PK_NONE && name_match->flat != PK_NONE;
}

static bool is_newcomer(const struct renamer *renamer, pk_name function)
{
    return pk_callee_has_name(function) && renamer->is_newcomer[function];
}

/* How many of ORPHAN's COUNT lines the newcomer has, allowing for one edit that moved the rest. */
static size_t count_common_lines(const struct pk_flat_function *orphan, size_t count,
                                 const struct pk_built_function *newcomer)
{
    int64_t growth = pk_flat_growth(orphan, newcomer);
    size_t unedited = 0, edited = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t line = orphan->lines.items[i].from;
        /* The last lines meet by construction, which is no evidence. */
        edited += i + 1 < count && pk_built_has_line(newcomer, line + growth);
        unedited += pk_built_has_line(newcomer, line);
        edited = PK_MAX(edited, unedited);
    }
    return PK_MIN(edited, newcomer->lines.count);
}

/* By checksum, or else by which lines have code. */
static unsigned shape_resemblance(const struct renamer *renamer,
                                  const struct pk_flat_function *orphan,
                                  const struct pk_built_function *newcomer)
{
    size_t old_count = pk_flat_own_lines(orphan), new_count = newcomer->lines.count;
    bool probes = renamer->matching->build->has_probes;
    if (probes && orphan->checksum == newcomer->checksum)
        return 100;
    if (old_count == 0 || new_count == 0)
        return 0;
    if (probes)
        return (unsigned)(50 * PK_MIN(old_count, new_count) / PK_MAX(old_count, new_count));

    return (unsigned)(200 * count_common_lines(orphan, old_count, newcomer) /
                      (old_count + new_count));
}

static bool calls_a_newcomer(const struct renamer *renamer,
                             const struct pk_built_function *function)
{
    for (size_t i = 0; i < function->calls.count; i++)
        if (is_newcomer(renamer, function->calls.items[i].callee))
            return true;
    return false;
}

static unsigned resemblance(const struct renamer *renamer, const struct pk_flat_function *orphan,
                            pk_name candidate)
{
    const struct pk_built_function *newcomer = &renamer->functions[candidate];
    unsigned shape = shape_resemblance(renamer, orphan, newcomer);
    bool calls_indirectly = pk_calls_to(newcomer, PK_INDIRECT_CALLEE).count;
    bool may_call_orphans = calls_a_newcomer(renamer, newcomer);
    size_t found = 0;
    for (size_t i = 0; i < orphan->sites.count; i++) {
        const struct pk_site *site = &orphan->sites.items[i];
        pk_name callee = renamer->matching->name_matches[site->callees[0].name].function;
        found += pk_calls_to(newcomer, callee).count || (callee == PK_NONE && may_call_orphans) ||
                 (calls_indirectly && (site->callee_count > 1 || shape >= SAME));
    }
    return orphan->sites.count ? (unsigned)(200 * found / orphan->sites.count + shape) / 3 : shape;
}

static const struct pk_flat_function *flat_named(const struct renamer *renamer, pk_name name)
{
    return pk_flat_function_of(renamer->matching, name, 0);
}

static void propose(struct renamer *renamer, pk_name orphan, pk_name newcomer, uint64_t score)
{
    *pk_vector_add(&renamer->proposals) = (struct proposal){orphan, newcomer, score};
}

static pk_name orphan_called_at(const struct renamer *renamer, const struct pk_site *site)
{
    pk_name callee = site->callees[0].name;
    return site->callee_count == 1 && is_orphan(renamer, callee) ? callee : PK_NONE;
}

static void add_pairs_by_resemblance(const struct renamer *renamer, struct pk_alignment *alignment,
                                     uint32_t site, const struct pk_flat_function *orphan)
{
    struct pk_calls calls = {alignment->function->calls.items, alignment->function->calls.count};
    calls = pk_alignment_calls_near(alignment, site, calls);
    int32_t weight = orphan->sites.count ? PK_LIKELY_WEIGHT : PK_POSSIBLE_WEIGHT;
    for (size_t i = 0; i < calls.count; i++) {
        pk_name callee = calls.items[i].callee;
        if (is_newcomer(renamer, callee) && resemblance(renamer, orphan, callee) >= SIMILAR)
            pk_alignment_add(alignment, site, &calls.items[i], weight);
    }
}

static void propose_by_caller(struct renamer *renamer, const struct pk_flat_function *caller,
                              const struct pk_built_function *function)
{
    bool calls_orphans = false;
    for (size_t i = 0; i < caller->sites.count; i++)
        calls_orphans |= orphan_called_at(renamer, &caller->sites.items[i]) != PK_NONE;
    if (!calls_orphans)
        return;
    struct pk_alignment alignment = {renamer->matching, caller, .function = function};
    for (uint32_t i = 0; i < caller->sites.count; i++) {
        pk_name orphan = orphan_called_at(renamer, &caller->sites.items[i]);
        if (orphan == PK_NONE)
            pk_alignment_add_by_callee(&alignment, i);
        else
            add_pairs_by_resemblance(renamer, &alignment, i, flat_named(renamer, orphan));
    }
    pk_alignment_solve(&alignment);
    for (size_t i = 0; i < alignment.pairs.count; i++) {
        const struct pk_anchor_pair *pair = &alignment.pairs.items[i];
        pk_name orphan = orphan_called_at(renamer, &caller->sites.items[pair->old_index]);
        if (orphan != PK_NONE)
            propose(renamer, orphan, pair->call->callee,
                    resemblance(renamer, flat_named(renamer, orphan), pair->call->callee));
    }
    pk_vector_fini(&alignment.pairs);
}

static size_t first_with(const newcomer_index *index, uint64_t major)
{
    return pk_count_below(&(struct pk_sort_key){.major = major}, index->items, index->count,
                          sizeof(struct pk_sort_key), pk_compare_sort_keys);
}

/* The candidates are the newcomers that call the rarest of ORPHAN's callees. */
static void propose_by_callees(struct renamer *renamer, const struct pk_flat_function *orphan)
{
    pk_name distinct[TELLING_CALLEES];
    size_t distinct_count = 0, first = 0, count = MAX_CANDIDATES + 1;
    for (size_t i = 0; i < orphan->callees.count; i++) {
        pk_name callee = renamer->matching->name_matches[orphan->callees.items[i].name].function;
        size_t start = first_with(&renamer->by_callee, callee);
        size_t callers = first_with(&renamer->by_callee, (uint64_t)callee + 1) - start;
        if (callers == 0)
            continue;
        if (callers < count) {
            first = start;
            count = callers;
        }
        size_t seen = 0;
        while (seen < distinct_count && distinct[seen] != callee)
            seen++;
        if (seen == distinct_count && seen < TELLING_CALLEES)
            distinct[distinct_count++] = callee;
    }
    if (distinct_count < TELLING_CALLEES - 1 || count > MAX_CANDIDATES)
        return;
    for (size_t i = first; i < first + count; i++) {
        pk_name candidate = renamer->by_callee.items[i].minor;
        unsigned score = resemblance(renamer, orphan, candidate);
        if (score >= (distinct_count == TELLING_CALLEES ? VERY_SIMILAR : SAME))
            propose(renamer, orphan->name, candidate, score);
    }
}

/* The id of NAME's stem, which may be new. */
static pk_name stem_of(struct renamer *renamer, struct pk_text name)
{
    renamer->spelling.size = 0;
    pk_put_stem(&renamer->spelling, name);
    return pk_names_intern_verbatim(&renamer->stems, pk_buffer_text(&renamer->spelling));
}

/* Static functions of different files may share a stem, unless they are Rust's. */
static bool tells_its_function(struct pk_text name)
{
    return pk_is_rust_name(pk_name_without_suffix(name)) || !pk_text_find(name, PK_UNIQ_SUFFIX);
}

/*
 * A sole namesake needs no resemblance if the names say all about their functions. A name that
 * hundreds share says nothing.
 */
static void propose_by_name(struct renamer *renamer, const struct pk_flat_function *orphan)
{
    struct pk_text name = pk_name_text(&renamer->matching->profile->names, orphan->name);
    pk_name stem = stem_of(renamer, name);
    size_t first = first_with(&renamer->by_stem, stem);
    size_t count = first_with(&renamer->by_stem, (uint64_t)stem + 1) - first;
    if (count > MAX_CANDIDATES)
        return;
    for (size_t i = first; i < first + count; i++) {
        pk_name candidate = renamer->by_stem.items[i].minor;
        unsigned score = resemblance(renamer, orphan, candidate);
        struct pk_text new_name = pk_name_text(&renamer->matching->build->names, candidate);
        if (score >= SIMILAR ||
            (count == 1 && tells_its_function(name) && tells_its_function(new_name)))
            propose(renamer, orphan->name, candidate, SAME_STEM_BONUS + score);
    }
}

PK_ORDER(compare_proposals, struct proposal, PK_THEN(PK_RISING(orphan), PK_RISING(newcomer)));

static void sum_proposals(struct renamer *renamer)
{
    struct proposal *proposals = renamer->proposals.items;
    pk_sort(proposals, renamer->proposals.count, sizeof *proposals, compare_proposals);
    size_t kept = 0;
    for (size_t i = 0; i < renamer->proposals.count; i++) {
        if (kept && compare_proposals(&proposals[kept - 1], &proposals[i]) == 0)
            proposals[kept - 1].score += proposals[i].score;
        else if (renamer->is_newcomer[proposals[i].newcomer])
            proposals[kept++] = proposals[i];
    }
    renamer->proposals.count = kept;
}

struct best_offer {
    uint64_t score;
    bool tied;
};

static void offer(struct best_offer *best, uint64_t score)
{
    if (score >= best->score)
        *best = (struct best_offer){score, score == best->score};
}

static bool wins(const struct best_offer *best, uint64_t score)
{
    return score == best->score && !best->tied;
}

/* Returns whether any was accepted. */
static bool accept_proposals(struct renamer *renamer)
{
    struct pk_matching *matching = renamer->matching;
    sum_proposals(renamer);
    const struct proposal *proposals = renamer->proposals.items;
    struct best_offer *orphans =
        pk_alloc_zeroed(pk_names_count(&matching->profile->names), sizeof *orphans);
    struct best_offer *newcomers =
        pk_alloc_zeroed(matching->build->functions.count, sizeof *newcomers);
    for (size_t i = 0; i < renamer->proposals.count; i++) {
        offer(&orphans[proposals[i].orphan], proposals[i].score);
        offer(&newcomers[proposals[i].newcomer], proposals[i].score);
    }
    bool accepted = false;
    for (size_t i = 0; i < renamer->proposals.count; i++) {
        struct proposal proposal = proposals[i];
        if (wins(&orphans[proposal.orphan], proposal.score) &&
            wins(&newcomers[proposal.newcomer], proposal.score)) {
            matching->name_matches[proposal.orphan].function = proposal.newcomer;
            matching->name_matches[proposal.orphan].renamed = accepted = true;
            renamer->is_newcomer[proposal.newcomer] = false;
        }
    }
    free(orphans);
    free(newcomers);
    return accepted;
}

static bool run_round(struct renamer *renamer)
{
    renamer->proposals.count = 0;
    for (size_t i = 0; i < renamer->matching->flat_functions.count; i++) {
        const struct pk_flat_function *flat = &renamer->matching->flat_functions.items[i];
        const struct pk_built_function *function = pk_counterpart(renamer->matching, flat->name);
        if (function) {
            propose_by_caller(renamer, flat, function);
        } else if (is_orphan(renamer, flat->name)) {
            propose_by_callees(renamer, flat);
            propose_by_name(renamer, flat);
        }
    }
    return accept_proposals(renamer);
}

/* The symbol list names the old build's cold functions, which would otherwise look new. */
static void list_newcomers(struct renamer *renamer)
{
    const struct pk_build *build = renamer->matching->build;
    const struct pk_profile *profile = renamer->matching->profile;
    renamer->is_newcomer = pk_alloc(build->functions.count, sizeof(bool));
    for (pk_name name = 0; name < build->functions.count; name++)
        renamer->is_newcomer[name] = renamer->functions[name].described;
    size_t name_count = pk_names_count(&profile->names);
    for (pk_name i = 0; i < name_count + pk_names_count(&profile->symbols); i++) {
        pk_name known =
            i < name_count
                ? renamer->matching->name_matches[i].function
                : pk_build_find(build, pk_name_md5(&profile->symbols, i - (pk_name)name_count));
        if (known != PK_NONE)
            renamer->is_newcomer[known] = false;
    }
}

static void index_newcomers(struct renamer *renamer)
{
    const struct pk_build *build = renamer->matching->build;
    for (pk_name name = 0; name < build->functions.count; name++) {
        if (!renamer->is_newcomer[name])
            continue;
        pk_name stem = stem_of(renamer, pk_name_text(&build->names, name));
        *pk_vector_add(&renamer->by_stem) = (struct pk_sort_key){.major = stem, .minor = name};
        const struct pk_built_function *newcomer = &renamer->functions[name];
        for (size_t i = 0; i < newcomer->calls.count; i++)
            *pk_vector_add(&renamer->by_callee) =
                (struct pk_sort_key){.major = newcomer->calls.items[i].callee, .minor = name};
    }
    pk_sort_keys(renamer->by_stem.items, renamer->by_stem.count);
    renamer->by_callee.count = pk_sort_distinct(renamer->by_callee.items, renamer->by_callee.count,
                                                sizeof(struct pk_sort_key), pk_compare_sort_keys);
}

void pk_matching_find_renames(struct pk_matching *matching)
{
    struct renamer renamer = {matching, .functions = matching->build->functions.items};
    list_newcomers(&renamer);
    index_newcomers(&renamer);
    for (unsigned round = 0; round < MAX_ROUNDS && run_round(&renamer);)
        round++;
    free(renamer.is_newcomer);
    pk_names_fini(&renamer.stems);
    pk_buffer_fini(&renamer.spelling);
    pk_vector_fini(&renamer.by_stem);
    pk_vector_fini(&renamer.by_callee);
    pk_vector_fini(&renamer.proposals);
}
