/*
 * A tail call leaves no frame, so a stack may show a call to one function followed by a frame in
 * another. Where the sampled jumps allow exactly one way between the two, that way was taken.
 */
#ifndef PK_GENERATE_TAIL_CALLS_H
#define PK_GENERATE_TAIL_CALLS_H

#include "generate/stack_counts.h"

struct pk_hidden_calls {
    const pk_insn *items; /* outermost first */
    size_t count;
};

struct pk_tail_calls;

PK_NOT_NULL struct pk_tail_calls *pk_tail_calls_new(const struct pk_program *program,
                                                    const pk_stack_count_vector *calls,
                                                    uint64_t max_depth);
void pk_tail_calls_free(struct pk_tail_calls *graph);

/* The jumps that lead from CALL to the function of GOAL. Valid until the next search. */
struct pk_hidden_calls pk_find_hidden_calls(struct pk_tail_calls *graph, pk_insn call,
                                            pk_insn goal);

#endif
