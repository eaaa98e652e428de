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

#include "base/input.h"
#include "base/vector.h"
#include "samples/sample.h"
#include "samples/target.h"

struct pk_recording_options {
    const struct pk_target_binary *target;
    pk_strings events; /* each --perf-event, as typed */
    pk_strings pids;   /* each --pid, as typed */
    bool ignore_build_id;
    unsigned jobs;
    struct pk_log *log;

    /* Gets the chosen samples whose ip or branch stack touches the target. */
    pk_sample_fn *sink;
    void *sink_context;
};

struct pk_recordings;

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

#endif
