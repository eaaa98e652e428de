/* The summary of a sample profile's line counts. */
#ifndef PK_SAMPLEPROF_MODEL_SUMMARY_H
#define PK_SAMPLEPROF_MODEL_SUMMARY_H

#include "kind/summary.h"
#include "sampleprof/model/profile.h"

/* How many items a profile has, duplicates included. */
struct pk_sample_census {
    uint64_t inlinees, lines, targets, vtables;
    uint64_t line_counts; /* their sum */
};

/* Contexts that end in the same function count as one function, as in LLVM. */
struct pk_summary pk_summary_of(const struct pk_profile *profile);
/* The same, and in the same pass adds the profile's items to CENSUS. */
struct pk_summary pk_summary_with_census(const struct pk_profile *profile,
                                         struct pk_sample_census *census);
/* The same, but every context counts as a function of its own. */
struct pk_summary pk_summary_of_each_context(const struct pk_profile *profile);

/* For a caller that reads the bodies anyway, on several threads. */
struct pk_tally;
struct pk_tally *pk_tallies_new(unsigned threads);
/* Takes the COUNT line counts of a function at every depth. */
void pk_tally_lines(struct pk_tally *tallies, unsigned worker, uint64_t head,
                    const uint64_t *counts, size_t count);
/* Frees the tallies. */
struct pk_summary pk_summary_of_tallies(struct pk_tally *tallies, unsigned threads);

#endif
