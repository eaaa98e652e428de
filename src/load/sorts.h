/*
 * Where bad inputs may be skipped, the sort that most inputs have wins (kind/kind.h). A sort is
 * known only once its input is read, so the first input's counts as the winner until all have
 * voted.
 */
#ifndef PK_LOAD_SORTS_H
#define PK_LOAD_SORTS_H

#include "kind/kind.h"
#include "load/sources.h"

struct pk_sort_election {
    const struct pk_source *sources;
    size_t count;
    struct pk_names traits;
    pk_name (*votes)[PK_TRAITS]; /* by source; PK_NONE for no vote */
    pk_name winners[PK_TRAITS];  /* PK_NONE while there is none */
};

void pk_sort_election_init(struct pk_sort_election *election, const pk_sources *sources);
void pk_sort_election_fini(struct pk_sort_election *election);

/* Takes the vote of the input at POSITION. Returns whether that is of the winning sort so far. */
bool pk_sort_election_vote(struct pk_sort_election *election, size_t position,
                           const struct pk_kind *kind, const void *part);
/* Counts the votes. Sets *IS_OVERTURNED if the winner has changed. A tie is an error. */
PK_MUST_USE struct pk_error *pk_sort_election_count(struct pk_sort_election *election,
                                                    bool *is_overturned);
/* Fails if the input at POSITION is not of the winning sort. */
PK_MUST_USE struct pk_error *pk_sort_election_check(const struct pk_sort_election *election,
                                                    size_t position);

#endif
