/* The job of "profkit overlap". */
#ifndef PK_JOB_OVERLAP_H
#define PK_JOB_OVERLAP_H

#include "job/job.h"
#include "sampleprof/compare/overlap_report.h"

struct pk_overlap_options {
    struct pk_overlap_rows rows;
    uint64_t hot_cutoff; /* in millionths */
    uint64_t hot_count;  /* PK_UNSET to take it from the cutoff */
    bool contextless;    /* in a summary, the contexts of one function count as one */
};

PK_MUST_USE struct pk_error *pk_job_overlap(struct pk_job *job,
                                            const struct pk_overlap_options *own);

#endif
