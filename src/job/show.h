/* The job of "profkit show". */
#ifndef PK_JOB_SHOW_H
#define PK_JOB_SHOW_H

#include "job/job.h"

PK_MUST_USE struct pk_error *pk_job_show(struct pk_job *job);
/* In the layout of llvm-profdata. An input of a kind that is not ACCEPTED is bad input. */
PK_MUST_USE struct pk_error *pk_job_show_like_llvm(struct pk_job *job,
                                                   const struct pk_llvm_show_options *parts,
                                                   unsigned accepted);

#endif
