/*
 * Gives each range and each call of a sample the stack of calls that it ran under. The call chain
 * is the stack at the newest branch; going back in time, a call takes a frame off and a return puts
 * one on.
 */
#ifndef PK_GENERATE_UNWIND_H
#define PK_GENERATE_UNWIND_H

#include "address/sample.h"
#include "generate/stack_counts.h"

struct pk_unwinder;

/*
 * A sample in a prologue or epilogue may lack its caller. With KEEP_PROLOGUES the branch stack
 * mends that; otherwise the sample is dropped.
 */
PK_NOT_NULL struct pk_unwinder *pk_unwinder_new(struct pk_program *program, unsigned threads,
                                                bool keep_prologues);
/* Takes a sample with a call chain and a branch stack. Workers may call this at once. */
enum pk_outcome pk_unwinder_add(struct pk_unwinder *unwinder, const struct pk_sample *sample,
                                unsigned worker);
/* Frees UNWINDER, and fills the empty UNWOUND. */
void pk_unwinder_finish(struct pk_unwinder *unwinder, struct pk_stack_counts *stack_counts);

#endif
