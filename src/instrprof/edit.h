/* The steps between the last input and the output, in their fixed order. */
#ifndef PK_INSTRPROF_EDIT_H
#define PK_INSTRPROF_EDIT_H

#include "instrprof/instrprof.h"
#include "kind/options.h"

/* A report or a partial merge keeps every trace. */
struct pk_trace_limits pk_trace_limits_of(const struct pk_options *options);
/* Whether records stay as their file has them. */
bool pk_keeps_file_order(const struct pk_options *options);

PK_MUST_USE struct pk_error *pk_instrprof_edit(struct pk_instrprof *sum,
                                               const struct pk_options *options);

#endif
