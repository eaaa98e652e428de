/* One mangled name. */
#include "names/demangle.h"
#include "names/itanium.h"
#include "round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pk_text symbol = {size ? (const char *)data : "", size};
    struct pk_buffer name = {0}, untagged = {0};
    bool is_read = pk_put_qualified_name(&name, symbol, SIZE_MAX);
    require(is_read == (name.size > 0), "a name that was read is not empty");
    pk_put_without_abi_tags(&untagged, symbol);
    require(untagged.size <= size, "removing tags adds nothing");
    pk_buffer_fini(&name);
    pk_buffer_fini(&untagged);
    return 0;
}
