/*
 * Who calls or inlines a source function, and what that calls and inlines.
 *
 * Calls come from call targets, and inlining from inlinees. A context adds an edge from its last
 * caller: inlining if the context is marked as inlined, and otherwise its head count as calls,
 * unless the caller's record has that call as a target already.
 */
#ifndef PK_SAMPLEPROF_QUERY_CALLS_H
#define PK_SAMPLEPROF_QUERY_CALLS_H

#include "pattern/filter.h"
#include "sampleprof/model/profile.h"

enum pk_relation { PK_CALLED_FROM, PK_INLINED_INTO, PK_CALLS, PK_INLINES, PK_RELATIONS };

struct pk_neighbour {
    pk_name name;
    uint64_t weight; /* a number of calls, or the total of the inlined copies */
};

struct pk_call_node {
    pk_name name;
    uint64_t total;                                          /* of all its copies */
    PK_VECTOR(struct pk_neighbour) neighbours[PK_RELATIONS]; /* the heaviest first */
};

typedef PK_VECTOR(struct pk_call_node) pk_call_nodes;

/* Lists the functions whose names FILTER keeps, the heaviest first. NODES starts empty. */
PK_MUST_USE struct pk_error *pk_find_calls(pk_call_nodes *nodes, const struct pk_profile *profile,
                                           struct pk_filter *filter);
void pk_call_nodes_fini(pk_call_nodes *nodes);

/* By context, to be freed: whether its caller has the call that leads to it as a target. */
bool *pk_listed_calls(const struct pk_profile *profile);

#endif
