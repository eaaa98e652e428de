/* Raw binary, extbinary and compact binary, which share most of their magic number. */
#include "round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > 9 && memcmp(data + 2, "\xd0\xb1\xf4\xc9\x94\xa8\x53", 7) == 0)
        fuzz_profile(data, size);
    return 0;
}
