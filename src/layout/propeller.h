/*
 * Propeller's two files, which tell clang and lld a layout for the next build of the same code.
 *
 *     for clang                                         for lld
 *     v1                                                work
 *     m a.c           the file of the next function     main
 *     f work alias    a function, by all its names      work.cold
 *     c 0 2 3         its hot blocks, in order
 *
 * The blocks that are not listed become the symbol NAME.cold. clang 17 knows only an older syntax,
 * "!work/alias M=a.c" and "!!0 2 3", and stops at "v1" without a word. clang 16 lacks the "M=".
 *
 * Without a file, clang gives a layout to the function of that name in every file that it compiles,
 * so each local function has one. But clang passes over a function in silence if its file does not
 * match the debug information, so a binary without that gets none. Functions that cannot be told
 * apart are left out: clang would give one's layout to the other, and it fails if it finds a
 * function twice.
 */
#ifndef PK_LAYOUT_PROPELLER_H
#define PK_LAYOUT_PROPELLER_H

#include "address/flow.h"
#include "object/binary.h"

/* Refuses a binary whose blocks or functions cannot be named. */
PK_MUST_USE struct pk_error *pk_propeller_check(const struct pk_binary *binary);

/*
 * Writes PREFIX_cc_profile.txt and PREFIX_ld_profile.txt, and says how much of FLOW was used. They
 * are for that RELEASE of LLVM, or if it is 0 for the one that compiled BINARY.
 */
PK_MUST_USE struct pk_error *pk_propeller_write(const char *prefix, struct pk_binary *binary,
                                                const struct pk_flow *flow, uint64_t release,
                                                struct pk_log *log, struct pk_ledger *ledger);

#endif
