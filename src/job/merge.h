/* The job of "profkit merge" and "profkit filter". */
#ifndef PK_JOB_MERGE_H
#define PK_JOB_MERGE_H

#include "job/job.h"

struct pk_merge_options {
    bool lists_inputs;  /* print the inputs with their weights, and stop */
    bool lists_weights; /* read the inputs, print what each would be multiplied by, and stop */
};

PK_MUST_USE struct pk_error *pk_job_merge(struct pk_job *job, const struct pk_merge_options *own);

#endif
