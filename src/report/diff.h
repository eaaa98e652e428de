#ifndef PK_REPORT_DIFF_H
#define PK_REPORT_DIFF_H

#include "compare/diff.h"
#include "report/document.h"

struct pk_diff_layout {
    enum pk_report_format format;
    uint64_t rows; /* of each list; UINT64_MAX for one screen of text, or all in a document */
    bool detail, demangle;
};

void pk_report_diff(struct pk_output *output, const struct pk_diff *diff,
                    const struct pk_diff_layout *layout);

#endif
