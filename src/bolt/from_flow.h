/*
 * Makes fdata of a recording's counts, as perf2bolt does.
 *
 * A taken branch becomes a record unless it is a return. BOLT also wants the edges that were not
 * taken. So the range between two taken branches gives a fall-through for each boundary of a basic
 * block that it crosses, from the instruction before the boundary. Say that main calls f, whose
 * blocks start at 0, 4 and b (object/blocks.h), and that the next taken branch is at d:
 *
 *     1 main 1c 1 f 0 0 1      the call
 *     1 f 2 1 f 4 0 1          the range 0 to d
 *     1 f 9 1 f b 0 1
 *
 * Only the functions that hold a range are disassembled. Samples without branch stacks need none.
 */
#ifndef PK_BOLT_FROM_FLOW_H
#define PK_BOLT_FROM_FLOW_H

#include "address/flow.h"
#include "bolt/profile.h"
#include "object/binary.h"

/* An error unless fdata can be made for BINARY. */
PK_MUST_USE struct pk_error *pk_fdata_check_binary(const struct pk_binary *binary);

/*
 * Fills the empty PROFILE, which is not yet settled and needs releasing even after a failure.
 * EVENT is empty if the recording does not name it.
 */
PK_MUST_USE struct pk_error *pk_fdata_from_flow(struct pk_bolt_profile *profile,
                                                const struct pk_binary *binary,
                                                const struct pk_flow *flow, const char *event,
                                                struct pk_ledger *ledger);

#endif
