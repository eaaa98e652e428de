/* Profiles without calling contexts, in which inlinees nest as they do in the binary. */
#ifndef PK_GENERATE_FLAT_H
#define PK_GENERATE_FLAT_H

#include "address/flow.h"
#include "generate/accumulator.h"
#include "generate/ranges.h"

/*
 * Both count into an accumulator whose nodes are scopes. The lines of a sampled function that never
 * ran get a count of 0, which tells the compiler that they are cold. With EVERY_FUNCTION, so do the
 * lines of functions without samples.
 */
void pk_count_traces(struct pk_accumulator *accumulator, struct pk_symbolizer *symbolizer,
                     const struct pk_counts *traces, bool every_function,
                     struct pk_range_account *account);
void pk_count_addresses(struct pk_accumulator *accumulator, struct pk_symbolizer *symbolizer,
                        const struct pk_counts *addresses, bool every_function,
                        struct pk_accounting *account, struct pk_range_account *fit);

#endif
