/* The job of "profkit stale". */
#ifndef PK_JOB_STALE_H
#define PK_JOB_STALE_H

#include "job/job.h"

struct pk_stale_options {
    const char *debug_binary;
    const char *repair; /* where to write the repaired profile; or NULL */
    double max_stale;   /* in percent */
};

PK_MUST_USE struct pk_error *pk_job_stale(struct pk_job *job, const struct pk_stale_options *own);

#endif
