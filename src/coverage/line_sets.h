/*
 * The lines that each input covers, as bits. Laying out the files again for each of thousands of
 * inputs would take many times as long as reading them. But which regions count for a line does not
 * depend on their counts. So the files are laid out once, and each function gets marks: "if this
 * slot is positive, these lines ran". An input then costs only the functions that ran in it.
 */
#ifndef PK_COVERAGE_LINE_SETS_H
#define PK_COVERAGE_LINE_SETS_H

#include "coverage/coverage.h"
#include "instrprof/instrprof.h"

/* 64 lines of one file. */
struct pk_cov_line_word {
    uint32_t index;
    uint64_t bits;
} __attribute__((packed));

struct pk_cov_line_set {
    struct pk_cov_line_word *words; /* none is 0 */
    size_t count;
};

struct pk_cov_line_sets {
    struct pk_cov_line_set *by_input;
    size_t input_count;
    size_t word_count; /* of all files */
    struct pk_cov_marking *marking;
};

/* COVERAGE has every variant, and must outlive the sets. They start empty. */
void pk_cov_line_sets_init(struct pk_cov_line_sets *sets, const struct pk_coverage *coverage,
                           size_t input_count);
void pk_cov_line_sets_fini(struct pk_cov_line_sets *sets);

/* Fills the set of the input at POSITION. No two threads may use one WORKER at once. */
void pk_cov_note_lines(struct pk_cov_line_sets *sets, const struct pk_instrprof *input,
                       size_t position, unsigned worker);

#endif
