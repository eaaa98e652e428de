/*
 * Compresses recursion in a series of calls, so that a recursive function does not get a context
 * for each depth. Wherever a cycle of calls repeats at once, one round stays. Short cycles go
 * first, as in llvm-profgen:
 *
 *     a b b b c b c d      a b c b c d      a b c d
 */
#ifndef PK_GENERATE_RECURSION_H
#define PK_GENERATE_RECURSION_H

#include "base/vector.h"

/* Outermost first. Equal calls have equal ids. */
typedef PK_VECTOR(uint32_t) pk_calls;

/* Compresses the cycles of up to MAX_CYCLE calls, and then keeps the last MAX_DEPTH calls. */
void pk_shorten_calls(pk_calls *calls, uint64_t max_cycle, uint64_t max_depth);

#endif
