/* Writes the pre-aggregated text that llvm-bolt --pa and perf2bolt --pa read. */
#ifndef PK_BOLT_PREAGG_WRITE_H
#define PK_BOLT_PREAGG_WRITE_H

#include "address/flow.h"
#include "base/output.h"

/* Whether the instruction at the link-time ADDRESS is a return. */
typedef bool pk_is_return_fn(void *context, uint64_t address);

/* FLOW is finished. EVENT may be empty. IS_RETURN is asked once per address, on this thread. */
void pk_preagg_write(struct pk_output *output, const struct pk_flow *flow, const char *event,
                     pk_is_return_fn *is_return, void *context);

#endif
