/*
 * Gives each range and each call of a sample the stack of calls that it ran under. A sample's call
 * chain is the stack only at its newest branch. The unwinder walks the branches back in time, and
 * undoes each: undoing a call takes a frame off the stack, and undoing a return puts one on.
 *
 *     branch, newest first      stack before the branch
 *     (the call chain)          main, parse
 *     lex returns to parse      main, parse, lex
 *     parse calls lex           main, parse
 *     main calls parse          main
 */
#ifndef PK_GENERATE_UNWIND_H
#define PK_GENERATE_UNWIND_H

#include "address/sample.h"
#include "generate/stack_counts.h"

struct pk_unwinder;

/*
 * A sample in a prologue or epilogue may lack its caller. With KEEP_PROLOGUES the caller is
 * taken from the branch stack; otherwise the sample is dropped.
 */
PK_NOT_NULL struct pk_unwinder *pk_unwinder_new(struct pk_program *program, unsigned threads,
                                                bool keep_prologues);
/* Takes a sample with a call chain and a branch stack. Workers may call this at once. */
enum pk_outcome pk_unwinder_add(struct pk_unwinder *unwinder, const struct pk_sample *sample,
                                unsigned worker);
/* Frees UNWINDER, and fills the empty STACK_COUNTS. */
void pk_unwinder_finish(struct pk_unwinder *unwinder, struct pk_stack_counts *stack_counts);

#endif
