/*
 * The calls between compiled functions, which are what a linker orders. Unlike in calls.h, an
 * inlinee is no function here: its code and its calls count for the function that holds it. So do
 * those of a context that is marked as inlined.
 *
 * A profile does not know sizes, so a function's is guessed from its number of lines.
 */
#ifndef PK_SAMPLEPROF_QUERY_CALL_GRAPH_H
#define PK_SAMPLEPROF_QUERY_CALL_GRAPH_H

#include "layout/graph.h"
#include "sampleprof/model/profile.h"

/* A sealed graph with a node for each name of PROFILE, at its id. Many have no samples or calls. */
struct pk_layout_graph pk_call_graph_of(const struct pk_profile *profile);

#endif
