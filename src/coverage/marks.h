/*
 * Which regions count for a line does not depend on their counts. So the files are laid out once,
 * and each function gets marks: "if this slot is positive, these lines ran".
 */
#ifndef PK_COVERAGE_MARKS_H
#define PK_COVERAGE_MARKS_H

#include "coverage/coverage.h"

/* Some of 64 lines that follow each other in one file. */
struct pk_cov_line_word {
    uint32_t index; /* among the words of all files */
    uint64_t bits;
} __attribute__((packed));

struct pk_cov_mark {
    uint32_t slot;
    struct pk_cov_line_word word;
};

struct pk_cov_marks {
    struct pk_cov_mark *all; /* function after function */
    size_t *firsts;          /* by function, and one more for the end */
    size_t word_count;
};

struct pk_cov_marks pk_cov_marks_of(const struct pk_coverage *coverage);
void pk_cov_marks_fini(struct pk_cov_marks *marks);

#endif
