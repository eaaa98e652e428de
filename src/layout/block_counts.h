/*
 * From branch stacks to the counts of blocks, and of the jumps and calls between them.
 *
 * A trace is a taken branch and the range that ran after it. The branch is a jump if it stays in
 * its function, and a call if it goes to a function's entry, as a tail call does too. The range
 * falls through from each block that it crosses to the next. With the blocks A B C D in a row,
 *
 *     from the end of A to the start of C, and on to the end of D
 *
 * is a jump from A to C and a fall-through from C to D. The two are alike to the layout, which
 * decides anew what falls through. A return is no edge: it goes on in the block of its call.
 */
#ifndef PK_LAYOUT_BLOCK_COUNTS_H
#define PK_LAYOUT_BLOCK_COUNTS_H

#include "address/flow.h"
#include "object/block_map.h"

/* Blocks and functions go by their places in the map. */
struct pk_block_counts {
    uint64_t *executions;   /* by block; not 0 for either end of an edge */
    struct pk_counts jumps; /* (block, block), sorted; fall-throughs too */
    struct pk_counts calls; /* (function, function), sorted */

    /* What became of the traces. */
    uint64_t used;
    uint64_t unmapped; /* in code that the map does not cover */
    uint64_t misfits;  /* that the blocks of the map cannot have made */
};

void pk_count_blocks(struct pk_block_counts *counts, const struct pk_block_map *map,
                     const struct pk_binary *binary, const struct pk_flow *flow);
void pk_block_counts_fini(struct pk_block_counts *counts);

#endif
