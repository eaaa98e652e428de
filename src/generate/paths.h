/*
 * Turns stacks of call instructions into the contexts of a profile: puts in what was inlined and
 * what tail calls hid, folds recursion, and keeps the innermost frames.
 */
#ifndef PK_GENERATE_PATHS_H
#define PK_GENERATE_PATHS_H

#include "generate/generate.h"
#include "generate/places.h"
#include "generate/tail_calls.h"

/* A series of calls in the source, each a function and a place in it. PK_NONE is the empty one. */
typedef uint32_t pk_path;

struct pk_paths;

/* New contexts go into CONTEXTS. */
PK_NOT_NULL struct pk_paths *pk_paths_new(struct pk_places *places, struct pk_unwound *unwound,
                                          const struct pk_context_options *options,
                                          struct pk_contexts *contexts);
void pk_paths_free(struct pk_paths *paths);

/* The calls that led to the compiled function of STEP, when it ran under STACK. */
pk_path pk_path_to(struct pk_paths *paths, pk_context stack, pk_step step);
/* The context of SCOPE, whose compiled function was reached by PATH. */
pk_context pk_context_of_scope(struct pk_paths *paths, pk_path path, pk_context scope);
/* The context that CALLEE gets from a call at that place. */
pk_context pk_context_of_callee(struct pk_paths *paths, pk_path path, struct pk_place call,
                                pk_name callee);

#endif
