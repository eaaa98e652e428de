/* Counts which vtables each line read, which tells the compiler the types at a virtual call. */
#ifndef PK_GENERATE_VTABLES_H
#define PK_GENERATE_VTABLES_H

#include "address/counts.h"
#include "generate/accumulator.h"

/*
 * ACCESSES is sorted, and each key is an instruction's address and the address that it read. The
 * accumulator's nodes are scopes. Returns how many accesses were counted.
 */
uint64_t pk_count_vtables(struct pk_accumulator *accumulator, struct pk_symbolizer *symbolizer,
                          const struct pk_counts *accesses);

#endif
