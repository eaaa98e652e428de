/*
 * A shortcut through the branches that perf script prints. Most are printed like one shortly
 * before. They differ from it only in the low digits of their addresses, in the first flag, and
 * from the cycles on:
 *
 *     0x55555557e416/0x55555557e434/P/-/-/12/COND/-
 *           ^^^^^^^^       ^^^^^^^^ ^     ^^^^^^^^^
 *
 * Comparing such a branch with a template is several times faster than scanning it. All text here
 * is part of a block from pk_read_blocks, so a vector may reach past its end.
 */
#ifndef PK_PERF_BRANCH_TEMPLATE_H
#define PK_PERF_BRANCH_TEMPLATE_H

#include "perf/script_line.h"

/* One template each for branches within a program, within a library, and either way between. */
enum { PK_BRANCH_TEMPLATES = 4, PK_TEMPLATE_BYTES = 48 };

struct pk_branch_template {
    char text[PK_TEMPLATE_BYTES];
    uint64_t fixed;            /* a bit for each byte before the cycles that does not differ */
    uint64_t fixed_with_rest;  /* the same up to the next branch; all bits if that is too far */
    unsigned from_end, to_end; /* of each address in the text */
    unsigned length;           /* up to the next branch */
    struct pk_branch high;     /* the branch without the low halves of its addresses */
    /* The low digits of both addresses share a vector. These pick them out, and their values. */
    unsigned digit_bits;
    uint64_t value_mask;
};

/* A zeroed set is empty. */
struct pk_branch_templates {
    struct pk_branch_template latest[PK_BRANCH_TEMPLATES];
    size_t made;
};

typedef PK_VECTOR(struct pk_branch) pk_branches;

/* Makes a template of BRANCH, if of the usual form. PRINTED is its text, up to the next branch. */
void pk_learn_branch(struct pk_branch_templates *templates, struct pk_text printed,
                     const struct pk_branch *branch);
/* Adds the branches from AT on, while each fits a template. Returns where the next one starts. */
const char *pk_match_branches(const struct pk_branch_templates *templates, const char *at,
                              const char *end, pk_branches *into);

#endif
