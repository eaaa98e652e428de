/*
 * Measures a program's code for the pre-inliner. As in llvm-profgen, only the sampled functions
 * count, for the size of a context that the binary lacks is taken from one that it has.
 */
#ifndef PK_GENERATE_MEASURE_H
#define PK_GENERATE_MEASURE_H

#include "generate/stack_counts.h"
#include "sampleprof/model/profile.h"
#include "sampleprof/preinline/code_sizes.h"

/*
 * Each of these says, by the program's names of functions, which are sampled. Free the result.
 * COUNTS is settled. With probes, the callers on its stacks count too.
 */
bool *pk_functions_on_stacks(const struct pk_program *program,
                             const struct pk_stack_counts *counts);
bool *pk_functions_in_profile(struct pk_program *program, struct pk_profile *profile);

/* The program's DWARF is open, even if it has probes. */
void pk_measure_code(struct pk_code_sizes *sizes, struct pk_program *program,
                     const bool *is_sampled);

#endif
