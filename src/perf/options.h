#ifndef PK_PERF_OPTIONS_H
#define PK_PERF_OPTIONS_H

#include "address/profiled_binary.h"
#include "address/sample.h"
#include "base/vector.h"

struct pk_recording_options {
    const struct pk_profiled_binary *binary; /* NULL to gather only the stats */
    pk_strings events;                       /* each --perf-event, as typed */
    pk_strings pids;                         /* each --pid, as typed */
    bool ignore_build_id;
    unsigned threads;
    struct pk_log *log;

    /* Gets the chosen samples whose ip or branch stack touches the profiled binary. */
    pk_sample_fn *sink;
    void *sink_context;
};

#endif
