/*
 * The line counts of each source function. An inlined copy and a context count for the function
 * that they are a copy of, here and in the rest of this folder.
 */
#ifndef PK_SAMPLEPROF_QUERY_FUNCTION_COUNTS_H
#define PK_SAMPLEPROF_QUERY_FUNCTION_COUNTS_H

#include "sampleprof/query/stack_tree.h"

struct pk_function_counts {
    uint64_t self[PK_SIDES];
    /* With what it inlines and, in contexts, calls. A recursive function's lines count once. */
    uint64_t inclusive[PK_SIDES];
};

/* By name, to be freed. */
struct pk_function_counts *pk_function_counts_of(const struct pk_stack_tree *tree);

#endif
