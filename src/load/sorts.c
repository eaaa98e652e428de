#include "load/sorts.h"

void pk_sort_election_init(struct pk_sort_election *election, const pk_sources *sources)
{
    *election = (struct pk_sort_election){
        sources->items, sources->count, .votes = pk_alloc(sources->count, sizeof *election->votes)};
    memset(election->votes, 0xff, sources->count * sizeof *election->votes);
    memset(election->winners, 0xff, sizeof election->winners);
}

void pk_sort_election_fini(struct pk_sort_election *election)
{
    pk_names_fini(&election->traits);
    free(election->votes);
}

/* The first trait in which an input differs from the winner, or else PK_TRAITS. */
static int first_difference(const struct pk_sort_election *election, size_t position)
{
    const pk_name *votes = election->votes[position], *winners = election->winners;
    int trait = 0;
    while (trait < PK_TRAITS &&
           (votes[trait] == PK_NONE || winners[trait] == PK_NONE || votes[trait] == winners[trait]))
        trait++;
    return trait;
}

bool pk_sort_election_vote(struct pk_sort_election *election, size_t position,
                           const struct pk_kind *kind, const void *part)
{
    struct pk_sort sort = {0};
    pk_name *votes = election->votes[position];
    kind->describe_sort(part, &sort);
    for (int trait = 0; trait < PK_TRAITS; trait++) {
        struct pk_text text = pk_buffer_text(&sort.traits[trait]);
        votes[trait] = text.length ? pk_names_intern_verbatim(&election->traits, text) : PK_NONE;
        pk_buffer_fini(&sort.traits[trait]);
    }
    if (first_difference(election, position) < PK_TRAITS)
        return false;
    for (int trait = 0; trait < PK_TRAITS; trait++)
        if (election->winners[trait] == PK_NONE)
            election->winners[trait] = votes[trait];
    return true;
}

/* An input with that VOTE on TRAIT, which has lost on no earlier one. */
static const char *example_of(const struct pk_sort_election *election, int trait, pk_name vote)
{
    size_t position = 0;
    while (position + 1 < election->count && (election->votes[position][trait] != vote ||
                                              first_difference(election, position) < trait))
        position++;
    return pk_input_name(election->sources[position].path);
}

static struct pk_error *count_trait(struct pk_sort_election *election, int trait)
{
    size_t *tallies = pk_alloc_zeroed(pk_names_count(&election->traits), sizeof *tallies), most = 0;
    pk_name winner = PK_NONE, rival = PK_NONE;
    for (size_t i = 0; i < election->count; i++) {
        pk_name vote = election->votes[i][trait];
        if (vote == PK_NONE || first_difference(election, i) < trait || ++tallies[vote] < most)
            continue;
        rival = tallies[vote] == most ? winner : PK_NONE;
        winner = vote;
        most = tallies[vote];
    }
    free(tallies);
    election->winners[trait] = winner;
    if (rival == PK_NONE)
        return NULL;
    return pk_fail("as many inputs hold %s, such as %s, as hold %s, such as %s; they do not mix, "
                   "so leave out one of them",
                   pk_name_text(&election->traits, rival).start, example_of(election, trait, rival),
                   pk_name_text(&election->traits, winner).start,
                   example_of(election, trait, winner));
}

struct pk_error *pk_sort_election_count(struct pk_sort_election *election, bool *is_overturned)
{
    for (int trait = 0; trait < PK_TRAITS; trait++) {
        pk_name presumed = election->winners[trait];
        PK_TRY(count_trait(election, trait));
        *is_overturned |= election->winners[trait] != presumed;
    }
    return NULL;
}

struct pk_error *pk_sort_election_check(const struct pk_sort_election *election, size_t position)
{
    int trait = first_difference(election, position);
    if (trait == PK_TRAITS)
        return NULL;
    return pk_fail("%s: holds %s, but most inputs hold %s, as %s does; they do not mix",
                   pk_input_name(election->sources[position].path),
                   pk_name_text(&election->traits, election->votes[position][trait]).start,
                   pk_name_text(&election->traits, election->winners[trait]).start,
                   example_of(election, trait, election->winners[trait]));
}
