/* The job of "profkit bisect". */
#ifndef PK_JOB_BISECT_H
#define PK_JOB_BISECT_H

#include "job/job.h"

struct pk_bisect_options {
    bool inlinees;
    const char *state; /* NULL to keep the verdicts only in memory */
};

PK_MUST_USE struct pk_error *pk_job_bisect(struct pk_job *job, const struct pk_bisect_options *own);

#endif
