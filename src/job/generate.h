/* The job of "profkit generate". */
#ifndef PK_JOB_GENERATE_H
#define PK_JOB_GENERATE_H

#include "job/generate_options.h"
#include "job/job.h"

PK_MUST_USE struct pk_error *pk_job_generate(struct pk_job *job,
                                             const struct pk_generate_job_options *own);

#endif
