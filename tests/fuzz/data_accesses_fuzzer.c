/* Any bytes as the text of "perf report -D". */
#include "perf/recording.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct pk_segment segment = {0x401000, 0x1000, 0x1000};
    const struct pk_profiled_binary binary = {
        .path = "app", .segments = &segment, .segment_count = 1};
    struct pk_recordings *recordings =
        pk_recordings_new(&(struct pk_recording_options){.binaries = {&binary, 1}, .threads = 1});
    struct pk_input input;
    struct pk_counts accesses = {0};
    pk_input_from_memory(&input, "input", data, size);
    pk_error_free(pk_recordings_read_accesses(recordings, &input, &accesses));
    pk_input_close(&input);
    pk_counts_sort(&accesses);
    for (size_t i = 0; i < accesses.count; i++)
        if (accesses.items[i].key[0] - segment.address >= segment.size)
            abort();
    pk_counts_fini(&accesses);
    pk_recordings_free(recordings);
    return 0;
}
