/* Text profiles, and the guesses at what else a file may be. */
#include "round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_profile(data, size);
    return 0;
}
