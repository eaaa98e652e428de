/* The report of profkit stale. */
#ifndef PK_STALE_REPORT_H
#define PK_STALE_REPORT_H

#include "report/document.h"
#include "stale/staleness.h"

struct pk_staleness_report {
    enum pk_report_format format;
    uint64_t topn;
    bool demangle;
    bool detail; /* lists each function's mismatched and unchecked call sites */
};

void pk_report_staleness(struct pk_output *output, const struct pk_staleness *staleness,
                         const struct pk_staleness_report *report);

#endif
