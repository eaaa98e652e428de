/* What export, show, diff and stale do with instrumentation profiles and their binaries. */
#ifndef PK_JOB_COVERAGE_H
#define PK_JOB_COVERAGE_H

#include "job/job.h"

/*
 * Sets *IS_WANTED if JOB is one of these: it has an option of coverage, and its inputs are
 * instrumentation profiles and not of the other ACCEPTED kinds.
 */
PK_MUST_USE struct pk_error *pk_job_wants_coverage(struct pk_job *job, unsigned accepted,
                                                   bool *is_wanted);

PK_MUST_USE struct pk_error *pk_job_export_lcov(struct pk_job *job);
PK_MUST_USE struct pk_error *pk_job_export_cover_set(struct pk_job *job);
PK_MUST_USE struct pk_error *pk_job_show_coverage(struct pk_job *job);
PK_MUST_USE struct pk_error *pk_job_diff_coverage(struct pk_job *job);
/* Exits with status 3 if more than MAX_STALE percent of the total is stale. */
PK_MUST_USE struct pk_error *pk_job_stale_counters(struct pk_job *job, double max_stale);

#endif
