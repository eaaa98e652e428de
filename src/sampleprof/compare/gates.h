/* The checks that let a script stop a candidate profile. */
#ifndef PK_SAMPLEPROF_COMPARE_GATES_H
#define PK_SAMPLEPROF_COMPARE_GATES_H

#include "sampleprof/compare/diff.h"

/* Each is negative if it was not asked for. */
struct pk_gates {
    double min_similarity; /* in percent */
    double max_change;     /* in percentage points */
};

/* Either gate also stops a new side that has lost a flag or its symbol list. */
PK_MUST_USE struct pk_error *pk_check_gates(const struct pk_diff *diff,
                                            const struct pk_gates *gates, bool demangle);

#endif
