/*
 * How alike two instrumentation profiles are, in llvm-profdata's measure and style. Each counter
 * is taken as a share of its profile's total, and the score is the sum of the lesser of each two
 * shares.
 */
#ifndef PK_INSTRPROF_COMPARE_OVERLAP_H
#define PK_INSTRPROF_COMPARE_OVERLAP_H

#include "base/output.h"
#include "instrprof/model/pairing.h"
#include "instrprof/model/renamings.h"

struct pk_instr_overlap_options {
    const char *base_path, *test_path;
    bool of_cs_records;

    /* These choose the functions that are also scored on their own. */
    const char *substring; /* or NULL */
    uint64_t value_cutoff;
    /* As in LLVM, those of the other class too, against these totals, which can give over 100%. */
    bool scores_all_records;
    pk_renamings *renamings; /* that the base has undergone */
};

/* The base is the old side, and settled. The records of the test are reported in their order. */
void pk_report_instr_overlap(struct pk_output *output, const struct pk_instr_pairing *pairing,
                             const struct pk_instr_overlap_options *options);

#endif
