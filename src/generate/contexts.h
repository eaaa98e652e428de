/* Context profiles: a record for each function and inlinee under each series of calls. */
#ifndef PK_GENERATE_CONTEXTS_H
#define PK_GENERATE_CONTEXTS_H

#include "generate/accumulator.h"
#include "generate/call_paths.h"

/* Counts into an accumulator whose nodes are CONTEXTS, and adds the contexts that it needs. */
void pk_count_contexts(struct pk_accumulator *accumulator, struct pk_symbolizer *symbolizer,
                       const struct pk_stack_counts *stack_counts,
                       const struct pk_context_options *options, struct pk_contexts *contexts);

#endif
