/* The job of "profkit export". */
#ifndef PK_JOB_EXPORT_H
#define PK_JOB_EXPORT_H

#include "job/job.h"

enum pk_export_format {
    PK_EXPORT_BY_NAME,
    PK_EXPORT_COLLAPSED,
    PK_EXPORT_PPROF,
    PK_EXPORT_HTML,
    PK_EXPORT_CALL_GRAPH,
    PK_EXPORT_SYMBOL_ORDER,
    PK_EXPORT_LCOV,
    PK_EXPORT_COVER_SET,
};

struct pk_export_options {
    enum pk_export_format format;
    const char *base; /* an older profile to show the change from; or NULL */
    const char *debug_binary;
};

PK_MUST_USE struct pk_error *pk_job_export(struct pk_job *job, const struct pk_export_options *own);

#endif
