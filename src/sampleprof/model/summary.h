/* The distribution of line counts, from which compilers tell hot code from cold. */
#ifndef PK_SAMPLEPROF_MODEL_SUMMARY_H
#define PK_SAMPLEPROF_MODEL_SUMMARY_H

#include "sampleprof/model/profile.h"

/* Cutoffs are shares of all samples, in millionths. */
enum { PK_CUTOFF_SCALE = 1000000, PK_HOT_CUTOFF = 990000, PK_COLD_CUTOFF = 999999 };
enum { PK_CUTOFF_COUNT = 16 };

/* The LINES hottest lines, each counted at least MIN_COUNT times, hold CUTOFF of the samples. */
struct pk_cutoff {
    uint64_t cutoff, min_count, lines;
};

struct pk_summary {
    uint64_t total, max_count, max_head, lines, functions;
    size_t cutoff_count;
    struct pk_cutoff cutoffs[PK_CUTOFF_COUNT];
};

/* Contexts that end in the same function count as one function, as in LLVM. */
struct pk_summary pk_summary_of(const struct pk_profile *profile);
/* The same, but every context counts as a function of its own. */
struct pk_summary pk_summary_of_each_context(const struct pk_profile *profile);
/* The least count at the first cutoff that reaches CUTOFF, or at the last. */
uint64_t pk_summary_threshold(const struct pk_summary *summary, uint64_t cutoff);

#endif
