/*
 * The diff of two sequences. Of all the ways to pair an old item with a new one, it keeps the
 * heaviest chain that crosses nowhere: a longest common subsequence, but one that pays for each
 * change in how far its items have moved. An edit moves all that follows it alike, so this picks
 * the right one among several items that look the same.
 */
#ifndef PK_STALE_CHAIN_H
#define PK_STALE_CHAIN_H

#include "base/vector.h"

/* What a change of shift costs, in the unit of weights. */
enum { PK_SHIFT_COST = 16 };

struct pk_anchor_pair {
    uint32_t old_index, new_index;
    int32_t shift; /* in lines, from the old item to the new */
    int32_t weight;
    const struct pk_call *call; /* the new item, if it is a call */
};

typedef PK_VECTOR(struct pk_anchor_pair) pk_anchor_pairs;

struct pk_chain_ends {
    int32_t first_shift, last_shift;
    int32_t last_bonus; /* for a chain that ends with the last shift */
};

/* Cuts PAIRS, which are by old index, down to the best chain, in n log n time. */
void pk_keep_best_chain(pk_anchor_pairs *pairs, struct pk_chain_ends ends);

#endif
