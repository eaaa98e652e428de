#ifndef PK_PERF_STATS_H
#define PK_PERF_STATS_H

#include "perf/files.h"

PK_ID_TYPE(pk_event_id);

struct pk_event {
    char *name; /* empty if the recording does not say */
    uint64_t samples;
    bool is_chosen;
};

/* What the recordings hold, whatever the profiled binary. */
struct pk_recording_stats {
    PK_VECTOR(struct pk_event) events; /* by pk_event_id, in order of appearance */
    uint64_t samples, lost;
    uint64_t branch_stacks, branches, call_chains;

    /* Of the last recording. */
    const char *format;
    char *architecture; /* NULL if unknown */
    const char *trace;  /* the kind of hardware trace in it, or NULL */
    bool is_cut_short;
    const struct pk_mapped_files *files;
};

#endif
