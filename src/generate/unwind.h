/*
 * Gives each run and each call of a sample the stack of calls that it ran under. The call chain is
 * the stack at the newest branch; going back in time, a call takes a frame off and a return puts
 * one on.
 */
#ifndef PK_GENERATE_UNWIND_H
#define PK_GENERATE_UNWIND_H

#include "generate/runs.h"
#include "profile/contexts.h"
#include "samples/flow.h"

/* The words of a key. A stack is PK_NONE when it is empty. */
enum { PK_STACK, PK_FIRST, PK_SECOND };

struct pk_unwound {
    struct pk_contexts stacks; /* the name of a frame is the pk_step of its call */
    struct pk_counts runs;     /* (stack, first step, last step) */
    struct pk_counts calls; /* (stack, from, to): calls, and jumps out of a part or to an entry */
    struct pk_run_account account;
};

struct pk_unwinder;

/*
 * A sample in a prologue or epilogue may lack its caller. With KEEP_PROLOGUES the branch stack
 * mends that; otherwise the sample is dropped.
 */
PK_NOT_NULL struct pk_unwinder *pk_unwinder_new(struct pk_program *program, unsigned jobs,
                                                bool keep_prologues);
/* Takes a sample with a call chain and a branch stack. Workers may call this at once. */
enum pk_fate pk_unwinder_add(struct pk_unwinder *unwinder, const struct pk_sample *sample,
                             unsigned worker);
/* Frees UNWINDER, and leaves the tables of UNWOUND open for more. */
void pk_unwinder_finish(struct pk_unwinder *unwinder, struct pk_unwound *unwound);

/* Adds the traces of samples that had no call chain, under the empty stack. */
void pk_unwound_add_traces(struct pk_unwound *unwound, struct pk_program *program,
                           const struct pk_counts *traces);
void pk_unwound_fini(struct pk_unwound *unwound);

#endif
