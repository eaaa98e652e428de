/*
 * How much is covered. A function has the lines of its definition, and the regions and branches of
 * the macros in it too. The functions that start at one place are copies of a template, and a file
 * has the largest of each figure among them.
 */
#ifndef PK_COVERAGE_SUMMARY_H
#define PK_COVERAGE_SUMMARY_H

#include "coverage/coverage.h"

/* Sets the summaries of the files and of their functions, and the totals. */
void pk_cov_summarize(struct pk_coverage *coverage);

static inline void pk_cov_add_summary(struct pk_cov_summary *sum, const struct pk_cov_summary *more)
{
    for (int measure = 0; measure < PK_COV_MEASURES; measure++) {
        sum->of[measure].count += more->of[measure].count;
        sum->of[measure].covered += more->of[measure].covered;
    }
}

static inline uint64_t pk_cov_missed(struct pk_cov_share share)
{
    return share.count - share.covered;
}

/* As llvm-cov rounds it. 0 for none of none. */
static inline double pk_cov_percent(struct pk_cov_share share)
{
    return share.count ? (double)share.covered / (double)share.count * 100 : 0;
}

/* As documents call it. */
static inline const char *pk_cov_measure_key(enum pk_cov_measure measure)
{
    static const char *const keys[] = {"lines",   "functions", "instantiations",
                                       "regions", "branches",  "mcdc"};
    return keys[measure];
}

#endif
