#include "coverage/choice.h"

#include "base/table.h"
#include "coverage/selection.h"

/* Of the functions that have one identity, a report takes the first of the best rank. */
enum rank {
    LEFT_OUT,
    PLACE_ONLY, /* it keeps its place in the order, which llvm-cov gives it, for the one taken */
    FIRST_RANK,
    SECOND_RANK,
};

struct identity {
    uint64_t key;
    size_t place; /* among the functions of the build */
};

/* It stands for code that is in another binary, which alone can say what ran. */
static bool is_bare(const struct pk_cov_function *function)
{
    return function->mapping.region_count == 1 && function->mapping.regions->slot == PK_COV_ZERO;
}

static enum rank rank_of(const struct pk_cov_function *function, const struct pk_cov_match *match,
                         enum pk_cov_rules rules)
{
    if (match->fit == PK_COV_FITS && is_bare(function) && match->record->counters[0])
        return LEFT_OUT;
    if (match->fit == PK_COV_OTHER_HASH || match->fit == PK_COV_FEW_COUNTERS) {
        bool is_idle = function->presence == PK_COV_COMPILED
                           ? match->is_idle_namesake
                           : !match->name_ran && !match->is_superseded;
        return is_idle && rules == PK_COV_NATIVE_RULES ? SECOND_RANK : LEFT_OUT;
    }
    return match->is_superseded               ? PLACE_ONLY
           : match->fit == PK_COV_OTHER_CLASS ? SECOND_RANK
                                              : FIRST_RANK;
}

/* By llvm-cov's rules, whatever is left out for its hash counts too. */
static void note_misfits(const struct pk_cov_counting *counting, const struct pk_cov_match *matches)
{
    const struct pk_cov_build *build = counting->build;
    struct pk_loss loss = {PK_LOSS_MISMATCH, .unit = "function"};
    for (size_t i = 0; i < build->functions.count; i++) {
        const struct pk_cov_function *function = &build->functions.items[i];
        const struct pk_cov_match *match = &matches[i];
        bool is_lost = pk_cov_has_changed(function, match) ||
                       (counting->rules == PK_COV_LLVM_RULES && match->fit > PK_COV_NO_RECORD &&
                        match->fit != PK_COV_OTHER_CLASS && !match->is_superseded);
        if (is_lost && !pk_cov_is_ignored(function, counting->is_ignored) && !loss.records++) {
            loss.file = function->binary;
            loss.example = function->name;
            loss.cause = pk_cov_describe_misfit(match->fit);
        }
    }
    loss.percent = pk_percent(loss.records, build->functions.count);
    if (loss.records)
        pk_note_loss(counting->ledger, loss);
}

/* Sets BY_PLACE to the functions that are taken, and leaves NULL between them. */
static void place_functions(const struct pk_cov_build *build, const struct pk_cov_match *matches,
                            enum pk_cov_rules rules, const struct pk_cov_function **by_place)
{
    PK_TABLE(struct identity) seen = {0};
    pk_vector_reserve(&seen, build->functions.count);
    pk_index_reserve(&seen.index, build->functions.count);
    for (enum rank pass = FIRST_RANK; pass <= SECOND_RANK; pass++) {
        for (size_t i = 0; i < build->functions.count; i++) {
            const struct pk_cov_function *function = &build->functions.items[i];
            enum rank rank = rank_of(function, &matches[i], rules);
            if (rank == LEFT_OUT || (rank == SECOND_RANK) != (pass == SECOND_RANK))
                continue;
            struct identity identity = {function->identity, i};
            identity.key += rules == PK_COV_EVERY_VARIANT ? function->hash : 0;
            uint32_t id = pk_table_find(&seen, &identity.key);
            if (id == PK_NONE)
                id = pk_table_add(&seen, identity);
            const struct pk_cov_function **taken = &by_place[pk_vector_at(&seen, id)->place];
            if (rank != PLACE_ONLY && !*taken)
                *taken = function;
        }
    }
    pk_table_fini(&seen);
}

pk_cov_choices pk_cov_choose(const struct pk_cov_counting *counting)
{
    const struct pk_cov_build *build = counting->build;
    struct pk_cov_matches matches = pk_cov_match(build, counting->profile);
    note_misfits(counting, matches.by_function);
    const struct pk_cov_function **by_place =
        pk_alloc_zeroed(build->functions.count, sizeof *by_place);
    place_functions(build, matches.by_function, counting->rules, by_place);
    pk_cov_choices choices = {0};
    pk_vector_reserve(&choices, build->functions.count);
    for (size_t place = 0; place < build->functions.count; place++) {
        if (!by_place[place])
            continue;
        struct pk_cov_match match = matches.by_function[by_place[place] - build->functions.items];
        *pk_vector_add(&choices) =
            (struct pk_cov_choice){by_place[place], match.fit == PK_COV_FITS ? match.record : NULL};
    }
    free((void *)by_place);
    pk_cov_matches_fini(&matches);
    return choices;
}
