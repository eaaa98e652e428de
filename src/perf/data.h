/* Reads perf.data, as perf record writes it to a file or to a pipe. */
#ifndef PK_PERF_DATA_H
#define PK_PERF_DATA_H

#include "perf/dispatch.h"

bool pk_is_perf_data(struct pk_text head);
PK_MUST_USE struct pk_error *pk_read_perf_data(struct pk_dispatcher *dispatcher,
                                               struct pk_input *input);

#endif
