/*
 * Ext-TSP (Newell and Pupyrev, 2020) orders the blocks of a function.
 *
 * A jump to the very next block is free: it falls through. To make the most jumps fall through is
 * the travelling salesman's problem. The extended problem also rewards a jump for being short, and
 * so likely to stay in the cache. Each time that it is made, a jump over D bytes scores
 *
 *     1                       if it falls through, or 1.05 if its block has no other way out
 *     0.1 * (1 - D / 1024)    forwards
 *     0.1 * (1 - D / 640)     backwards, and never less than 0
 *
 * The search is greedy. Each block starts as a chain, and the two chains whose joining gains most
 * are joined, until no joining gains. Chains X and Y can be joined as X Y or Y X. Or X is cut into
 * X1 and X2, for X1 Y X2, Y X2 X1 or X2 X1 Y, which can undo an earlier choice. With
 *
 *     A -> B 40     B -> C 40     A -> C 60
 *
 * the heaviest jump makes (A C) first. B at its end would add only two short jumps. But (A B C)
 * has 80 jumps fall through instead of 60, so the chain is cut, and B goes in between.
 */
#ifndef PK_LAYOUT_EXT_TSP_H
#define PK_LAYOUT_EXT_TSP_H

#include "layout/graph.h"

/* The nodes of the sealed GRAPH in their new order, to be freed. Node 0, the entry, stays first. */
PK_NOT_NULL uint32_t *pk_ext_tsp_order(const struct pk_layout_graph *graph);

#endif
