/* Context profiles: a record for each function and inlinee under each series of calls. */
#ifndef PK_GENERATE_CONTEXTS_H
#define PK_GENERATE_CONTEXTS_H

#include "generate/draft.h"
#include "generate/paths.h"

/* Fills a draft over CONTEXTS, to which it adds. Folds UNWOUND. */
void pk_draft_from_stacks(struct pk_draft *draft, struct pk_places *places,
                          struct pk_unwound *unwound, const struct pk_context_options *options,
                          struct pk_contexts *contexts);

#endif
