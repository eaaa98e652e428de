/* Runs and calls, each counted under the stack of calls that it ran under. */
#ifndef PK_GENERATE_UNWOUND_H
#define PK_GENERATE_UNWOUND_H

#include "generate/traces.h"
#include "names/contexts.h"

struct pk_stacked {
    pk_context stack;    /* PK_NONE is the empty one */
    struct pk_run steps; /* for a call, its source and its target */
    uint64_t count;
};

typedef PK_VECTOR(struct pk_stacked) pk_stacked_vector;

/* Starts zeroed. */
struct pk_unwound {
    struct pk_contexts stacks; /* a frame's name is its call's pk_step; PK_NONE for other code */
    pk_stacked_vector runs, calls;
    struct pk_run_account account;
};

/* The branch of TRACE was taken under the stack BEFORE, and its run ran under AFTER. */
void pk_unwound_add(struct pk_unwound *unwound, const struct pk_trace *trace, pk_context before,
                    pk_context after, uint64_t count);
/* Sorts the runs and the calls by stack and steps, and sums equal ones. */
void pk_unwound_fold(struct pk_unwound *unwound);
void pk_unwound_fini(struct pk_unwound *unwound);

#endif
