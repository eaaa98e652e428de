/*
 * The lines that each input covers, as bits. Laying out the files again for each of thousands of
 * inputs would take many times as long as reading them, so an input only sets the marks of marks.h.
 */
#ifndef PK_COVERAGE_LINE_SETS_H
#define PK_COVERAGE_LINE_SETS_H

#include "coverage/marks.h"
#include "instrprof/instrprof.h"

struct pk_cov_line_set {
    struct pk_cov_line_word *words; /* none is 0 */
    size_t count;
};

struct pk_cov_line_sets {
    struct pk_cov_line_set *by_input;
    size_t input_count;

    const struct pk_coverage *coverage;
    struct pk_cov_marks marks;
    struct pk_index functions; /* by name; programs may share a name and a hash, as that of main */
    struct pk_cov_line_worker *workers;
};

/* COVERAGE has every variant, and must outlive the sets. They start empty. */
void pk_cov_line_sets_init(struct pk_cov_line_sets *sets, const struct pk_coverage *coverage,
                           size_t input_count);
void pk_cov_line_sets_fini(struct pk_cov_line_sets *sets);

/* Fills the set of the input at POSITION. No two threads may use one worker's NUMBER at once. */
void pk_cov_note_lines(struct pk_cov_line_sets *sets, const struct pk_instrprof *input,
                       size_t position, unsigned number);

#endif
