/* The job of llvm-profdata's order. */
#ifndef PK_JOB_ORDER_H
#define PK_JOB_ORDER_H

#include "job/job.h"

struct pk_order_options {
    uint64_t test_traces; /* this many of the last traces score the order, and do not shape it */
};

PK_MUST_USE struct pk_error *pk_job_order(struct pk_job *job, const struct pk_order_options *own);

#endif
