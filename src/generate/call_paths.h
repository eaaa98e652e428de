/*
 * Turns stacks of call instructions into the contexts of a profile. A stack lacks the calls that
 * were inlined and those that tail calls hid, so these are put in. Recursion is then compressed,
 * and only the innermost frames are kept. If b is inlined into a, and c calls itself:
 *
 *     stack       0x1040 in main, 0x2010 in a, 0x3008 in c, 0x3008 in c
 *     call path   main:2, a:1, b:3, c:4
 *     context     [main:2 @ a:1 @ b:3 @ c:4 @ c], for code of c that ran under this stack
 */
#ifndef PK_GENERATE_CALL_PATHS_H
#define PK_GENERATE_CALL_PATHS_H

#include "generate/options.h"
#include "generate/symbolizer.h"
#include "generate/tail_calls.h"
#include "names/contexts.h"

/* A series of calls in the source, each a function and a location. PK_NONE is the empty path. */
PK_ID_TYPE(pk_call_path);

struct pk_call_paths;

/* The contexts go into CONTEXTS, which starts empty. */
PK_NOT_NULL struct pk_call_paths *pk_call_paths_new(struct pk_symbolizer *symbolizer,
                                                    const struct pk_stack_counts *stack_counts,
                                                    const struct pk_context_options *options,
                                                    struct pk_contexts *contexts);
void pk_call_paths_free(struct pk_call_paths *paths);

/* The calls that led to the compiled function of INSN, when that ran under STACK. */
pk_call_path pk_call_path_to(struct pk_call_paths *paths, pk_stack stack, pk_insn insn);
/* The context of SCOPE, whose compiled function was reached by PATH. */
pk_context pk_context_of_scope(struct pk_call_paths *paths, pk_call_path path, pk_scope scope);
/* The context that CALLEE gets from the CALL in a compiled function that was reached by PATH. */
pk_context pk_context_of_callee(struct pk_call_paths *paths, pk_call_path path,
                                struct pk_source_location call, pk_name callee);

#endif
