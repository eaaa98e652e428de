/* The job of "profkit show". */
#ifndef PK_JOB_SHOW_H
#define PK_JOB_SHOW_H

#include "job/job.h"

/* The other functions take the IDENTITY of the job's one input, which this finds among ACCEPTED. */
PK_MUST_USE struct pk_error *pk_job_identify_shown(struct pk_job *job, unsigned accepted,
                                                   struct pk_identity *identity);

PK_MUST_USE struct pk_error *pk_job_show(struct pk_job *job, const struct pk_identity *identity);
/* In the style of llvm-profdata. */
PK_MUST_USE struct pk_error *pk_job_show_like_llvm(struct pk_job *job,
                                                   const struct pk_identity *identity,
                                                   const struct pk_llvm_show_options *parts);
/* Lists the functions that the binary of --debug-info has counters for. */
PK_MUST_USE struct pk_error *pk_job_show_correlation(struct pk_job *job,
                                                     const struct pk_llvm_show_options *parts);

#endif
