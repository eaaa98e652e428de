/*
 * Reads recordings, as perf.data or as the text of perf script, and streams their samples to a
 * sink.
 *
 * A recording has the samples of every process at their run-time addresses, and between them the
 * mmap, fork and exec events that say what was loaded where. The sink wants only the samples of one
 * binary, at its link-time addresses. If process 7 maps offset 0x1000 of "app" at 0x55550000, and
 * app's code segment has that offset and the address 0x401000, then a sample of process 7 at
 * 0x55550040 reaches the sink as 0x401040. So each reader (data.h, script.h) goes through the
 * recording in time order, and
 *
 *     - tells maps.h of each mmap, fork and exec; files.h decides which mapped file is the binary;
 *     - asks dispatch.h whether a sample is of a chosen event and process;
 *     - translates the sample's addresses, and has dispatch.h deliver and count it.
 *
 * A caller goes through these steps:
 *
 *     struct pk_recordings *recordings = pk_recordings_new(&options);
 *     for each input:
 *         error = pk_recordings_read(recordings, input, weight);
 *     error = pk_recordings_finish(recordings, &account);
 *     ... the sink tells the account of the samples that it dropped later ...
 *     pk_recordings_free(recordings);
 */
#ifndef PK_PERF_RECORDING_H
#define PK_PERF_RECORDING_H

#include "base/input.h"
#include "kind/kind.h"
#include "perf/options.h"
#include "perf/stats.h"

struct pk_recordings;

/* HEAD is what pk_peek_head gives. */
enum pk_likeness pk_recording_sniff(struct pk_text head);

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
