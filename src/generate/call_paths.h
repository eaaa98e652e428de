/*
 * Turns stacks of call instructions into the contexts of a profile: puts in what was inlined and
 * what tail calls hid, folds recursion, and keeps the innermost frames.
 */
#ifndef PK_GENERATE_CALL_PATHS_H
#define PK_GENERATE_CALL_PATHS_H

#include "generate/generate.h"
#include "generate/symbolizer.h"
#include "generate/tail_calls.h"

/* A series of calls in the source, each a function and a location in it. PK_NONE is the empty one.
 */
typedef uint32_t pk_call_path;

struct pk_call_paths;

/* New contexts go into CONTEXTS. */
PK_NOT_NULL struct pk_call_paths *pk_call_paths_new(struct pk_symbolizer *symbolizer,
                                                    struct pk_stack_counts *stack_counts,
                                                    const struct pk_context_options *options,
                                                    struct pk_contexts *contexts);
void pk_call_paths_free(struct pk_call_paths *paths);

/* The calls that led to the compiled function of STEP, when it ran under STACK. */
pk_call_path pk_call_path_to(struct pk_call_paths *paths, pk_context stack, pk_insn insn);
/* The context of SCOPE, whose compiled function was reached by PATH. */
pk_context pk_context_of_scope(struct pk_call_paths *paths, pk_call_path path, pk_context scope);
/* The context that CALLEE gets from a call at that location. */
pk_context pk_context_of_callee(struct pk_call_paths *paths, pk_call_path path,
                                struct pk_source_location call, pk_name callee);

#endif
