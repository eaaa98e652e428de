#include "perf/data.h"
#include "recording_harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (pk_is_perf_data((struct pk_text){(const char *)data, size}))
        fuzz_recording(data, size);
    return 0;
}
