/* The formats of llvm-cov, byte for byte. Each needs a coverage that has its summaries. */
#ifndef PK_COVERAGE_FORMATS_H
#define PK_COVERAGE_FORMATS_H

#include "base/output.h"
#include "coverage/summary.h"

/* Zeros ask for everything. */
struct pk_cov_export_options {
    bool is_summary_only;
    bool skips_functions;
    bool skips_expansions;   /* in JSON */
    bool skips_branches;     /* in lcov */
    bool keeps_copies_apart; /* in lcov, each copy of a branch has a pair of its own */
};

void pk_cov_write_lcov(struct pk_output *output, const struct pk_coverage *coverage,
                       struct pk_cov_export_options options);
void pk_cov_write_llvm_json(struct pk_output *output, const struct pk_coverage *coverage,
                            struct pk_cov_export_options options);

struct pk_cov_llvm_report_options {
    bool shows[PK_COV_MEASURES];
    bool has_colours;
};

void pk_cov_report_files(struct pk_output *output, const struct pk_coverage *coverage,
                         const struct pk_cov_llvm_report_options *options);
/* NAMES has what to call each function of the coverage. */
void pk_cov_report_functions(struct pk_output *output, const struct pk_coverage *coverage,
                             const struct pk_text *names,
                             const struct pk_cov_llvm_report_options *options);

#endif
