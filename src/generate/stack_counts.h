/* Runs and calls, each counted under the stack of calls that it ran under. */
#ifndef PK_GENERATE_STACK_COUNTS_H
#define PK_GENERATE_STACK_COUNTS_H

#include "generate/traces.h"
#include "names/contexts.h"

struct pk_stack_count {
    pk_context stack;      /* PK_NONE is the empty one */
    struct pk_range insns; /* for a call, its source and its target */
    uint64_t count;
};

typedef PK_VECTOR(struct pk_stack_count) pk_stack_count_vector;

/* Starts zeroed. */
struct pk_stack_counts {
    struct pk_contexts stacks; /* a frame's name is its call's pk_insn; PK_NONE for other code */
    pk_stack_count_vector ranges, calls;
    struct pk_range_account account;
};

/* The branch of TRACE was taken under the stack BEFORE, and its range ran under AFTER. */
void pk_stack_counts_add(struct pk_stack_counts *stack_counts, const struct pk_trace *trace,
                         pk_context before, pk_context after, uint64_t count);
/* Sorts the ranges and the calls by stack and insns, and sums equal ones. */
void pk_stack_counts_sort(struct pk_stack_counts *stack_counts);
void pk_stack_counts_fini(struct pk_stack_counts *stack_counts);

#endif
