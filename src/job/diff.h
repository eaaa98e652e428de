/* The job of "profkit diff". */
#ifndef PK_JOB_DIFF_H
#define PK_JOB_DIFF_H

#include "job/job.h"

struct pk_diff_options {
    bool by_function;
    double min_similarity; /* in percent */
    double max_change;     /* in percentage points */
};

PK_MUST_USE struct pk_error *pk_job_diff(struct pk_job *job, const struct pk_diff_options *own);

#endif
