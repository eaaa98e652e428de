/* Any bytes as the section .eh_frame. */
#include "object/eh_frame.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    pk_extents fdes = {0};
    pk_error_free(pk_read_fdes((struct pk_text){(const char *)data, size}, 0x2000, "input", &fdes));
    for (size_t i = 0; i < fdes.count; i++)
        if (fdes.items[i].start >= fdes.items[i].end)
            abort();
    pk_vector_fini(&fdes);
    return 0;
}
