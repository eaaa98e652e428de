/* The binaries that one run of "profkit generate" makes profiles of. */
#ifndef PK_JOB_SUBJECTS_H
#define PK_JOB_SUBJECTS_H

#include <pthread.h>
#include <stdatomic.h>

#include "address/flow.h"
#include "generate/generate.h"
#include "job/generate_options.h"
#include "job/job.h"
#include "perf/recording.h"

struct pk_subject {
    char *path, *real_path, *debug_path; /* the last may be NULL */
    char *output;                        /* NULL unless there is an output folder */
    bool is_named;                       /* by --binary, and not found in a folder */
    struct pk_buffer build_id;
    PK_VECTOR(struct pk_segment) segments;

    /* A folder may have thousands of binaries, so one is opened only at its first sample. */
    pthread_mutex_t lock;
    atomic_bool is_tried;
    struct pk_error *error; /* why it has no profile */
    struct pk_binary binary;

    /* One of these takes the samples, and then gives the result. */
    struct pk_generator *generator;
    struct pk_flow_builder *flow_builder;
    struct pk_any_profile profile;
    struct pk_buffer unsymbolized;
    struct pk_flow flow;
    struct pk_accounting account;

    void *job; /* for the sink */
};

/* Starts zeroed. */
struct pk_subjects {
    PK_VECTOR(struct pk_subject *) list; /* by pk_binary_id */
    PK_VECTOR(struct pk_profiled_binary)
    profiled; /* likewise; each sink's context is its subject */
};

/* Lists the binaries that OPTIONS name, each build once. The named ones are open afterwards. */
PK_MUST_USE struct pk_error *pk_subjects_list(struct pk_subjects *subjects,
                                              const struct pk_generate_job_options *options,
                                              struct pk_log *log);
/* Gives each subject that was tried an output FOLDER/NAME + ENDING of its own. */
void pk_subjects_name_outputs(struct pk_subjects *subjects, const char *folder, const char *ending);
void pk_subjects_fini(struct pk_subjects *subjects);

/* Says in a table how many samples each subject and each other file had. */
void pk_report_subjects(struct pk_output *output, const struct pk_subjects *subjects,
                        const struct pk_recordings *recordings);

#endif
