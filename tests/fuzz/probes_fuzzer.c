/* The input is a two-byte length, a .pseudo_probe_desc of that length, and a .pseudo_probe. */
#include "object/probes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(const struct pk_probes *probes)
{
    for (uint32_t i = 0; i < probes->scopes.count; i++) {
        const struct pk_probe_scope *scope = &probes->scopes.items[i];
        if (scope->function >= probes->functions.count ||
            (scope->parent != PK_NONE && scope->parent >= i))
            abort();
    }
    for (size_t i = 0; i < probes->probes.count; i++) {
        const struct pk_probe *probe = &probes->probes.items[i];
        if (probe->scope >= probes->scopes.count || pk_probes_from(probes, probe->address) > i)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct pk_symbol symbols[] = {{0x1000, 0x1100, {"main", 4}, false},
                                               {0x2000, 0x2100, {"main.cold", 9}, true}};
    if (size < 2)
        return 0;
    size_t split = PK_MIN((size_t)(data[0] | data[1] << 8), size - 2);
    const char *text = (const char *)data + 2;
    struct pk_probe_sections sections = {
        "input", {text + split, size - 2 - split}, {text, split}, symbols, PK_COUNT(symbols)};
    struct pk_probes probes = {0};
    struct pk_error *error = pk_probes_decode(&probes, &sections);
    if (!error)
        check(&probes);
    pk_error_free(error);
    pk_probes_fini(&probes);
    return 0;
}
