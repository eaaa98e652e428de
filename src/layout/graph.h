/*
 * Code runs faster when what runs together lies together: fewer branches are taken, and fewer cache
 * lines and pages are touched. This folder finds such an order, at two scales:
 *
 *     ext_tsp.h        orders the blocks of a function, by the jumps between them
 *     c3.h             orders the functions of a program, by the calls between them
 *     block_counts.h   counts those jumps and calls in a recording
 *     propeller.h      joins the three, and writes the result for clang and lld
 *
 * Both algorithms take the graph below, and know nothing of binaries or profiles. Both start with a
 * chain for each node, join chains greedily, and put the densest of those that are left first.
 */
#ifndef PK_LAYOUT_GRAPH_H
#define PK_LAYOUT_GRAPH_H

#include "base/index.h"
#include "base/vector.h"

/* A block or a function. */
struct pk_layout_node {
    uint64_t size;    /* in bytes; not 0 */
    uint64_t samples; /* in proportion to the time that is spent in it */
};

/* A jump or a call. The ends are places in the vector of nodes. */
struct pk_layout_edge {
    uint32_t from, to;
    uint64_t count;
    bool is_indirect; /* a jump that is taken even if its target comes next */
};

/* A zeroed graph is empty. */
struct pk_layout_graph {
    PK_VECTOR(struct pk_layout_node) nodes;
    PK_VECTOR(struct pk_layout_edge) edges;
};

/* Sorts the edges by their ends, sums those with the same ends, and drops loops and zeros. */
void pk_layout_graph_seal(struct pk_layout_graph *graph);
void pk_layout_graph_fini(struct pk_layout_graph *graph);

/* Nodes that will lie one after the other. */
struct pk_layout_chain {
    PK_VECTOR(uint32_t) nodes;
    uint64_t size, samples;
};

static inline double pk_density(uint64_t samples, uint64_t size)
{
    return (double)samples / (double)size;
}

/* A chain for each node, at that node's place. */
PK_NOT_NULL struct pk_layout_chain *pk_layout_chains_new(const struct pk_layout_graph *graph);
/* Moves the nodes of OTHER to the end of CHAIN, and leaves OTHER empty. */
void pk_layout_chain_append(struct pk_layout_chain *chain, struct pk_layout_chain *other);
/*
 * Frees the COUNT chains and returns their nodes, to be freed: those of the chain FIRST, unless
 * that is PK_NONE, and then those of the others by falling density.
 */
PK_NOT_NULL uint32_t *pk_layout_chains_finish(struct pk_layout_chain *chains, size_t count,
                                              uint32_t first);

#endif
