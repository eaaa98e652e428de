/*
 * Recordings, as perf.data or as the text of perf script, streamed to a sink.
 *
 *     struct pk_recordings *recordings = pk_recordings_new(&options);
 *     for each input:
 *         error = pk_recordings_read(recordings, input);
 *     error = pk_recordings_finish(recordings, &account);
 *     ... the sink's own late drops, then pk_accounting_report ...
 *     pk_recordings_free(recordings);
 */
#ifndef PK_PERF_RECORDING_H
#define PK_PERF_RECORDING_H

#include "address/sample.h"
#include "base/input.h"
#include "perf/files.h"

struct pk_recording_options {
    const struct pk_profiled_binary *target; /* NULL only takes a stats */
    pk_strings events;                       /* each --perf-event, as typed */
    pk_strings pids;                         /* each --pid, as typed */
    bool ignore_build_id;
    unsigned threads;
    struct pk_log *log;

    /* Gets the chosen samples whose ip or branch stack touches the target. */
    pk_sample_fn *sink;
    void *sink_context;
};

struct pk_event {
    char *name; /* empty if the recording does not say */
    uint64_t samples;
    bool is_chosen;
};

/* What the recordings hold, whatever the target. */
struct pk_recording_stats {
    PK_VECTOR(struct pk_event) events; /* in order of appearance */
    uint64_t samples, lost;
    uint64_t branch_stacks, branches, call_chains;

    /* Of the last recording. */
    const char *format;
    char *architecture; /* NULL if unknown */
    const char *trace;  /* the kind of hardware trace in it, or NULL */
    bool is_cut_short;
    const struct pk_mapped_files *files;
};

struct pk_recordings;

/* Whether a file that starts with HEAD is perf.data, or looks like the text of perf script. */
bool pk_is_recording(struct pk_text head);

/* OPTIONS must outlive the result. */
PK_NOT_NULL struct pk_recordings *pk_recordings_new(const struct pk_recording_options *options);
void pk_recordings_free(struct pk_recordings *recordings);

/* Reads one more, and counts each of its samples WEIGHT times. */
PK_MUST_USE struct pk_error *pk_recordings_read(struct pk_recordings *recordings,
                                                struct pk_input *input, uint64_t weight);
/* Fails if the choice of events was missing or wrong. ACCOUNT is filled either way. */
PK_MUST_USE struct pk_error *pk_recordings_finish(struct pk_recordings *recordings,
                                                  struct pk_accounting *account);
/* The events whose samples reached the sink, joined by commas; empty if they have no names. */
const char *pk_recordings_event_names(struct pk_recordings *recordings);
/* Complete once finished, and valid until RECORDINGS is freed. */
const struct pk_recording_stats *pk_recordings_stats(const struct pk_recordings *recordings);

#endif
