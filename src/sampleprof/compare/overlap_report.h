/* The report of llvm-profdata overlap, which calls the old side "base" and the new one "test". */
#ifndef PK_SAMPLEPROF_COMPARE_OVERLAP_REPORT_H
#define PK_SAMPLEPROF_COMPARE_OVERLAP_REPORT_H

#include "base/output.h"
#include "sampleprof/compare/overlap.h"

/* A function gets a row if any of these asks for it. */
struct pk_overlap_rows {
    const char *substring;      /* of a key that both sides have; or NULL */
    uint64_t similarity_cutoff; /* both sides have it, and it is less alike, in millionths */
    uint64_t value_cutoff;      /* a line of the new side has at least this count */
};

void pk_report_overlap(struct pk_output *output, const struct pk_profile_pair *pair,
                       const struct pk_overlap *overlap, const struct pk_overlap_rows *rows);

#endif
