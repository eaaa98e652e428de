/*
 * The new layout of a binary: the functions that ran, in order, and for each the blocks of its hot
 * part, in order. The other blocks are cold, and move out of the way.
 */
#ifndef PK_LAYOUT_PLAN_H
#define PK_LAYOUT_PLAN_H

#include "layout/block_counts.h"

struct pk_planned_function {
    uint64_t entry;          /* its address in the recorded binary */
    PK_VECTOR(uint32_t) hot; /* the compiler's ids, each once, the entry's first */
    bool has_cold_part;
};

typedef PK_VECTOR(struct pk_planned_function) pk_layout_plan;

/* PLAN starts empty. */
void pk_plan_layout(pk_layout_plan *plan, const struct pk_block_map *map,
                    const struct pk_block_counts *counts);
void pk_layout_plan_fini(pk_layout_plan *plan);

#endif
