/* The job of "profkit generate". */
#ifndef PK_JOB_GENERATE_H
#define PK_JOB_GENERATE_H

#include "generate/generate.h"
#include "job/job.h"
#include "perf/recording.h"

struct pk_generate_job_options {
    const char *binary, *debug_binary;
    struct pk_recording_options reading;   /* the job adds the binary, the threads and the sink */
    struct pk_generate_options generating; /* the job adds whether the profile is for GCC */
};

PK_MUST_USE struct pk_error *pk_job_generate(struct pk_job *job,
                                             const struct pk_generate_job_options *own);

#endif
