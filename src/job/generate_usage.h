/* Which options of "profkit generate" go together. */
#ifndef PK_JOB_GENERATE_USAGE_H
#define PK_JOB_GENERATE_USAGE_H

#include "job/generate_options.h"
#include "job/job.h"

PK_MUST_USE struct pk_error *pk_check_generate_usage(const struct pk_job *job,
                                                     const struct pk_generate_job_options *own);

#endif
