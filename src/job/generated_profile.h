/* The steps of "profkit generate" between counting a sample profile and writing it. */
#ifndef PK_JOB_GENERATED_PROFILE_H
#define PK_JOB_GENERATED_PROFILE_H

#include "job/subjects.h"

/* SUBJECT has its profile as it was counted or read, and still has its generator. */
PK_MUST_USE struct pk_error *pk_edit_generated_profile(struct pk_subject *subject,
                                                       const struct pk_generate_job_options *own,
                                                       const struct pk_options *options);

#endif
