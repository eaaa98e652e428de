/*
 * MC/DC, modified condition/decision coverage. A decision is a whole expression of && and ||, and
 * its conditions are the operands. Each way through them is a test vector, and the program sets one
 * bit of the function's bitmap for each that it takes. For "a && b":
 *
 *     a      b      outcome
 *     false  -      false
 *     true   false  false
 *     true   true   true
 *
 * A condition is covered if two vectors ran that differ in their outcome and, among the conditions
 * that both evaluated, only in this one. Here a needs the first and the last, and b the last two.
 */
#ifndef PK_COVERAGE_DECISIONS_H
#define PK_COVERAGE_DECISIONS_H

#include "coverage/mapping.h"

struct pk_cov_condition {
    uint32_t region;
    uint32_t id; /* from 1, which is evaluated first */
    /* These two are by the condition's value. */
    uint32_t next[2];    /* an index among the decision's conditions, or PK_NONE at the end */
    uint32_t offsets[2]; /* a vector's number is the sum of those on its way */
};

struct pk_cov_decision {
    uint32_t region, condition_count, vector_count;
    uint32_t bitmap_end;                 /* the bit after that of its last vector */
    struct pk_cov_condition *conditions; /* that of id 1, then the others in stored order */
};

/* A decision or a condition as it is stored. */
struct pk_cov_mcdc_entry {
    uint32_t region;
    uint32_t bitmap_end, condition_count; /* of a decision */
    uint32_t id, next_ids[2];             /* of a condition; an id of 0 ends the evaluation */
};

/*
 * Gives MAPPING the decisions that have all their conditions among the ENTRIES, which are in stored
 * order. False if the conditions of one do not lead from the first to an end.
 */
bool pk_cov_join_decisions(struct pk_cov_mapping *mapping, const struct pk_cov_mcdc_entry *entries,
                           size_t count, struct pk_arena *arena);

struct pk_cov_bitmap {
    const uint8_t *bytes;
    size_t size;
    bool is_old; /* as clang 18 has it: a decision starts at a byte, and a true id sets a bit */
};

enum pk_cov_truth { PK_COV_FALSE, PK_COV_TRUE, PK_COV_NOT_EVALUATED };

struct pk_cov_vector {
    uint32_t outcome, number;
    size_t first_truth; /* of one for each condition */
};

/* What one decision did. Starts zeroed, and serves any number of decisions in turn. */
struct pk_cov_vectors {
    PK_VECTOR(struct pk_cov_vector) ran; /* by outcome, then by number */
    PK_VECTOR(uint8_t) truths;           /* of enum pk_cov_truth */
    PK_VECTOR(bool) is_covered;          /* by condition */
    PK_VECTOR(uint32_t) way;             /* the conditions of the vector at hand */
};

void pk_cov_find_vectors(struct pk_cov_vectors *vectors, const struct pk_cov_decision *decision,
                         struct pk_cov_bitmap bitmap);
void pk_cov_vectors_fini(struct pk_cov_vectors *vectors);

#endif
