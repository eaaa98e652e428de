/* The gcov format, in all its versions. */
#include "round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > 4 && memcmp(data, "adcg", 4) == 0)
        fuzz_profile(data, size);
    return 0;
}
