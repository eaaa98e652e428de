/*
 * Reads recordings, as perf.data or as text, and streams their samples to a sink.
 *
 * A recording has the samples of every process at their run-time addresses, and between them the
 * mmap, fork and exec events that say what was loaded where. The sink wants only the samples of a
 * binary, at its link-time addresses. If process 7 maps offset 0x1000 of "app" at 0x55550000, and
 * app's code segment has that offset and the address 0x401000, then a sample of process 7 at
 * 0x55550040 reaches the sink as 0x401040. So each reader (data.h, script.h, range_text.h) goes
 * through the recording in time order, and
 *
 *     - tells maps.h of each mmap, fork and exec; files.h decides which files are the binaries;
 *     - asks dispatch.h whether a sample is of a chosen event and process;
 *     - translates the sample's addresses, and has dispatch.h deliver and count it.
 *
 * A caller goes through these steps:
 *
 *     struct pk_recordings *recordings = pk_recordings_new(&options);
 *     for each input:
 *         error = pk_recordings_read(recordings, input, weight);
 *     if (pk_recordings_start_over(recordings))
 *         ... empty the sinks, and read each input again ...
 *     error = pk_recordings_finish(recordings);
 *     account = pk_recordings_account(recordings, binary);
 *     ... the sink tells the account of the samples that it dropped later ...
 *     pk_recordings_free(recordings);
 */
#ifndef PK_PERF_RECORDING_H
#define PK_PERF_RECORDING_H

#include "address/counts.h"
#include "base/input.h"
#include "kind/kind.h"
#include "perf/options.h"
#include "perf/stats.h"

struct pk_recordings;

/* HEAD is what pk_peek_head gives. */
enum pk_likeness pk_recording_sniff(struct pk_text head);

/* Whether the folder PATH is one recording, whose header is then in the file PATH/data. */
bool pk_is_recording_folder(const char *path);

/* What OPTIONS points to must outlive the result. */
PK_NOT_NULL struct pk_recordings *pk_recordings_new(const struct pk_recording_options *options);
void pk_recordings_free(struct pk_recordings *recordings);

/* Reads one more, and counts each of its samples WEIGHT times. */
PK_MUST_USE struct pk_error *pk_recordings_read(struct pk_recordings *recordings,
                                                struct pk_input *input, uint64_t weight);
/*
 * Whether the sink has had samples that turned out to be of another build (identity.h). If so, all
 * that was read is forgotten, and a second reading leaves those samples out.
 */
bool pk_recordings_start_over(struct pk_recordings *recordings);
/* Fails if the choice of events was missing or wrong. */
PK_MUST_USE struct pk_error *pk_recordings_finish(struct pk_recordings *recordings);

/* Once finished: reads sampled loads (data_accesses.h) of the same binary and processes. */
PK_MUST_USE struct pk_error *pk_recordings_read_accesses(struct pk_recordings *recordings,
                                                         struct pk_input *input,
                                                         struct pk_counts *accesses);

/* What became of every sample, as BINARY sees it. Valid until RECORDINGS is freed. */
struct pk_accounting pk_recordings_account(const struct pk_recordings *recordings,
                                           pk_binary_id binary);

/* The chosen samples whose ip is in a file, over all the recordings. */
struct pk_sampled_file {
    struct pk_text path; /* NUL-terminated */
    pk_binary_id binary; /* PK_NONE if it is not profiled */
    uint64_t samples;
};

typedef PK_VECTOR(struct pk_sampled_file) pk_sampled_files;

/* Once finished. Those with the most samples come first. */
const pk_sampled_files *pk_recordings_files(const struct pk_recordings *recordings);
/* The events whose samples reached the sink, joined by commas; empty if they have no names. */
const char *pk_recordings_event_names(struct pk_recordings *recordings);
/* Complete once finished, and valid until RECORDINGS is freed. */
const struct pk_recording_stats *pk_recordings_stats(const struct pk_recordings *recordings);

#endif
