/*
 * Propeller's two files, which tell clang and lld a layout for the next build of the same code.
 *
 *     for clang                                         for lld
 *     v1                                                work
 *     m a.c           the file of the next function     main
 *     f work alias    a function, by all its names      work.cold
 *     c 0 2 3         its hot blocks, in order
 *
 * The blocks that are not listed become the symbol NAME.cold.
 *
 * clang passes over an "f" in silence if the "m" before it does not match the debug information,
 * or if there is none. So an "m" is written only where functions share a name. If it cannot tell
 * them apart either, they get no "f": clang would give one's layout to the other, and it fails if
 * it finds a function twice.
 */
#ifndef PK_LAYOUT_PROPELLER_H
#define PK_LAYOUT_PROPELLER_H

#include "address/flow.h"
#include "object/binary.h"

/* Refuses a binary whose blocks or functions cannot be named. */
PK_MUST_USE struct pk_error *pk_propeller_check(const struct pk_binary *binary);

/* Writes PREFIX_cc_profile.txt and PREFIX_ld_profile.txt, and says how much of FLOW was used. */
PK_MUST_USE struct pk_error *pk_propeller_write(const char *prefix, struct pk_binary *binary,
                                                const struct pk_flow *flow, struct pk_log *log,
                                                struct pk_ledger *ledger);

#endif
