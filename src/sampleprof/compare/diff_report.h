#ifndef PK_SAMPLEPROF_COMPARE_DIFF_REPORT_H
#define PK_SAMPLEPROF_COMPARE_DIFF_REPORT_H

#include "report/document.h"
#include "sampleprof/compare/diff.h"

struct pk_diff_report_options {
    enum pk_report_format format;
    uint64_t rows; /* of each list; UINT64_MAX for one screen of text, or all in a document */
    bool detail, demangle;
};

void pk_report_diff(struct pk_output *output, const struct pk_diff *diff,
                    const struct pk_diff_report_options *options);

#endif
