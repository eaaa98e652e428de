/* Takes a recording through its reader, a flow, the pre-aggregated writer and the report. */
#ifndef PK_TESTS_RECORDING_HARNESS_H
#define PK_TESTS_RECORDING_HARNESS_H

#include "bolt/preagg_write.h"
#include "perf/recording.h"
#include "perf/show.h"

static inline bool is_odd(void *context PK_UNUSED, uint64_t address)
{
    return address & 1;
}

static inline void fuzz_recording(const uint8_t *data, size_t size)
{
    static const struct pk_segment segments[] = {{0x401000, 0x1000, 0x1000},
                                                 {0x403440, 0x2440, 64}};
    struct pk_flow_builder *builder = pk_flow_builder_new(1, (struct pk_flow_options){0});
    const struct pk_profiled_binary binaries[] = {{.path = "app",
                                                   .build_id = (const uint8_t *)"\xaa\xbb\xcc\xdd",
                                                   .build_id_size = 4,
                                                   .segments = segments,
                                                   .segment_count = PK_COUNT(segments),
                                                   .text_symbol = 0x401000,
                                                   .sink_context = builder},
                                                  {.path = "libc.so.6",
                                                   .segments = segments,
                                                   .segment_count = 1,
                                                   .is_library = true,
                                                   .sink_context = builder}};
    struct pk_recording_options options = {
        .binaries = {binaries, 1 + size % 2}, .threads = 1, .sink = pk_flow_builder_add};
    struct pk_recordings *recordings = pk_recordings_new(&options);
    struct pk_input input;
    pk_input_from_memory(&input, "input", data, size);
    pk_recording_sniff(input.pending);
    struct pk_error *error = pk_recordings_read(recordings, &input, 1);
    pk_input_close(&input);
    if (!error && pk_recordings_start_over(recordings)) {
        pk_input_from_memory(&input, "input", data, size);
        error = pk_recordings_read(recordings, &input, 1);
        pk_input_close(&input);
    }

    struct pk_flow flow;
    pk_error_free(pk_recordings_finish(recordings));
    struct pk_accounting account = pk_recordings_account(recordings, 0);
    /* Every sample that was read has exactly one outcome. */
    if (!error && pk_accounting_total(&account) != pk_recordings_stats(recordings)->samples)
        abort();
    pk_flow_builder_finish(builder, &flow, &account);
    if (!error) {
        struct pk_output output;
        pk_output_to_memory(&output);
        pk_preagg_write(&output, &flow, pk_recordings_event_names(recordings), is_odd, NULL);
        pk_report_recording(&output, size % 3, "input", pk_recordings_stats(recordings), 5);
        pk_buffer_fini(&output.buffer);
        error = pk_accounting_note(&account, binaries[0].path, NULL);
    }
    pk_error_free(error);
    pk_flow_fini(&flow);
    pk_recordings_free(recordings);
}

#endif
