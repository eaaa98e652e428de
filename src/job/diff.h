/* The job of "profkit diff". */
#ifndef PK_JOB_DIFF_H
#define PK_JOB_DIFF_H

#include "job/job.h"
#include "sampleprof/compare/gates.h"

PK_MUST_USE struct pk_error *pk_job_diff(struct pk_job *job, const struct pk_gates *gates);

#endif
