/* The summary of a sample profile's line counts. */
#ifndef PK_SAMPLEPROF_MODEL_SUMMARY_H
#define PK_SAMPLEPROF_MODEL_SUMMARY_H

#include "kind/summary.h"
#include "sampleprof/model/profile.h"

/* Contexts that end in the same function count as one function, as in LLVM. */
struct pk_summary pk_summary_of(const struct pk_profile *profile);
/* The same, but every context counts as a function of its own. */
struct pk_summary pk_summary_of_each_context(const struct pk_profile *profile);

#endif
