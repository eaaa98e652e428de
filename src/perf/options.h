#ifndef PK_PERF_OPTIONS_H
#define PK_PERF_OPTIONS_H

#include "base/vector.h"
#include "loss/ledger.h"
#include "perf/binaries.h"

struct pk_recording_options {
    struct pk_binaries binaries;
    pk_strings events; /* each --perf-event, as typed */
    pk_strings pids;   /* each --pid, as typed */
    bool ignore_build_id;
    unsigned threads;
    struct pk_log *log;
    struct pk_ledger *ledger;

    /* Gets each chosen sample once for every binary that its ip or its branch stack touches. */
    pk_sample_fn *sink;
};

#endif
