/*
 * Counts from samples that each hold one branch, as those of Arm's SPE do. Such a sample gives no
 * range. But every branch is sampled as often as it runs, so a basic block ran as often as branches
 * entered it, and as often as branches left it:
 *
 *     1000  call  ->  A:  ...              A is entered 1000 times
 *      300  taken <-      b.eq C
 *                     B:  ...              B gets what A's branch did not take: 700
 *      700  ret   <-      ret
 *
 * Both figures are samples of the same count, and the block gets the greater.
 */
#ifndef PK_GENERATE_LONE_BRANCHES_H
#define PK_GENERATE_LONE_BRANCHES_H

#include "address/counts.h"
#include "object/program.h"

/* Whether no trace has a range. TRACES is as in struct pk_flow. */
bool pk_are_lone_branches(const struct pk_counts *traces);

/* Fills COUNTS, by pk_insn. Both ends of every branch must have been decoded. */
void pk_count_lone_branches(struct pk_program *program, const struct pk_counts *traces,
                            uint64_t *counts);

#endif
