#include "instr_harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_instr_profile(data, size, PK_INSTR_TEXT);
    return 0;
}
