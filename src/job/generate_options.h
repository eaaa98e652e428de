/* The options of "profkit generate". profkit-generate(1) describes each. */
#ifndef PK_JOB_GENERATE_OPTIONS_H
#define PK_JOB_GENERATE_OPTIONS_H

#include "generate/options.h"
#include "perf/options.h"

struct pk_generate_job_options {
    pk_strings binaries, binary_folders;
    const char *debug_binary, *output_folder;
    bool is_kernel;
    struct pk_recording_options reading;   /* the job adds the binaries, the threads and the sink */
    struct pk_generate_options generating; /* the job adds whose names the profile has */
};

#endif
