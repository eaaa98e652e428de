/* The job of "profkit generate". */
#ifndef PK_JOB_GENERATE_H
#define PK_JOB_GENERATE_H

#include "generate/generate.h"
#include "job/job.h"
#include "perf/recording.h"

struct pk_generate_job_options {
    pk_strings binaries, binary_folders;
    const char *debug_binary, *output_folder;
    bool is_kernel;
    struct pk_recording_options reading;   /* the job adds the binaries, the threads and the sink */
    struct pk_generate_options generating; /* the job adds whose names the profile has */
};

PK_MUST_USE struct pk_error *pk_job_generate(struct pk_job *job,
                                             const struct pk_generate_job_options *own);

#endif
