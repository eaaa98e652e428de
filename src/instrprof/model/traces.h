/*
 * A temporal trace lists the functions of one run in the order of their first calls. A profile
 * keeps only a random sample of its traces. Each trace gets a priority that is a hash of its
 * contents, and those with the lowest priorities are kept. So the sample does not depend on the
 * order of inputs.
 */
#ifndef PK_INSTRPROF_MODEL_TRACES_H
#define PK_INSTRPROF_MODEL_TRACES_H

#include "base/table.h"

struct pk_temporal_trace {
    uint64_t priority, weight;
    PK_VECTOR(uint64_t) functions; /* the hashes of their names */
};

struct pk_trace_copies {
    uint64_t key; /* a hash of the contents */
    uint64_t count;
};

/* Starts zeroed. */
struct pk_temporal_traces {
    PK_VECTOR(struct pk_temporal_trace) kept;
    uint64_t seen; /* how many the kept ones are a sample of */

    size_t source_count;
    uint64_t taken, shortened, sampled; /* of all that were added; the last stood for several */
    PK_TABLE(struct pk_trace_copies) copies; /* so that equal traces get different priorities */
};

struct pk_trace_limits {
    uint64_t count, length;
};

#define PK_NO_TRACE_LIMITS ((struct pk_trace_limits){UINT64_MAX, UINT64_MAX})

/* Appends an empty trace, and points at it. */
struct pk_temporal_trace *pk_traces_append(struct pk_temporal_traces *traces, uint64_t weight);
/* Takes over the traces of FROM. INTO may exceed the limit on the count until it is settled. */
void pk_traces_add(struct pk_temporal_traces *into, struct pk_temporal_traces *from,
                   struct pk_trace_limits limits);
/* The traces of a single source keep their order if they all fit. */
void pk_traces_settle(struct pk_temporal_traces *traces, struct pk_trace_limits limits);
void pk_traces_fini(struct pk_temporal_traces *traces);

#endif
