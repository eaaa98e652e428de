/* The job of "profkit diff". */
#ifndef PK_JOB_DIFF_H
#define PK_JOB_DIFF_H

#include "job/job.h"

struct pk_diff_options {
    double min_similarity; /* in percent */
};

PK_MUST_USE struct pk_error *pk_job_diff(struct pk_job *job, const struct pk_diff_options *own);

#endif
