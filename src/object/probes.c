/*
 *     .pseudo_probe_desc = { u64 guid, u64 checksum, uleb length, name }
 *     .pseudo_probe      = { tree }
 *     tree  = u64 guid, uleb probes, uleb inlinees, { probe }, { uleb site, tree }
 *     probe = uleb id, byte flags and kind, (sleb step | u64 address), [uleb discriminator]
 *
 * A step is the distance from the previous probe, or for the first probe from the symbol that has
 * the tree's GUID. A sentinel is not a probe: in place of an address it has the GUID of another
 * symbol, from which the next step counts.
 */
#include "object/probes.h"

#include "base/cursor.h"
#include "base/md5.h"
#include "base/sort.h"

enum { KIND_MASK = 0x0f, IS_SENTINEL = 0x20, HAS_DISCRIMINATOR = 0x40, HAS_STEP = 0x80 };
enum { MIN_PROBE_BYTES = 3, MIN_INLINEE_BYTES = 11, MAX_INLINING = 2000 };

struct anchor {
    uint64_t guid, address;
};

struct decoder {
    struct pk_cursor in;
    struct pk_probes *probes;
    PK_VECTOR(struct anchor) anchors; /* by GUID */
    uint64_t address;                 /* of the last probe */
    bool is_placed;                   /* false in a function that the linker discarded */
    bool has_addresses;               /* before LLVM 16, steps ran on from tree to tree */
};

pk_probed_function_id pk_probed_function_find(const struct pk_probes *probes, uint64_t guid)
{
    return pk_table_find(&probes->functions, &guid);
}

static struct pk_error *read_descriptors(struct pk_probes *probes,
                                         const struct pk_probe_sections *sections)
{
    struct pk_cursor in = pk_cursor_over(sections->descriptors.start, sections->descriptors.length,
                                         sections->path, ".pseudo_probe_desc");
    while (!in.failed && pk_cursor_left(&in)) {
        struct pk_probed_function function;
        function.key = pk_read_u64(&in);
        function.checksum = pk_read_u64(&in);
        function.name.length = pk_read_count(&in, 1);
        function.name.start = (const char *)pk_read_bytes(&in, function.name.length);
        if (!function.name.length)
            pk_cursor_fail(&in, "a function has no name");
        if (!in.failed && pk_probed_function_find(probes, function.key) == PK_NONE)
            (void)pk_table_add(&probes->functions, function);
    }
    return pk_cursor_error(&in);
}

static void count_from_symbol(struct decoder *decoder, uint64_t guid)
{
    size_t count = pk_count_up_to(&decoder->anchors, guid);
    decoder->is_placed = count && decoder->anchors.items[count - 1].guid == guid;
    if (decoder->is_placed)
        decoder->address = decoder->anchors.items[count - 1].address;
}

static uint32_t read_small(struct pk_cursor *in)
{
    uint64_t value = pk_read_uleb(in);
    if (value > UINT32_MAX)
        pk_cursor_fail(in, "%" PRIu64 " is too large for a probe id or discriminator", value);
    return (uint32_t)value;
}

static void read_probe(struct decoder *decoder, pk_probe_scope_id scope)
{
    struct pk_cursor *in = &decoder->in;
    struct pk_probe probe = {.scope = scope, .id = read_small(in)};
    uint8_t flags = pk_read_byte(in);
    if (flags & HAS_STEP) {
        decoder->address += pk_read_sleb(in);
    } else if (flags & IS_SENTINEL) {
        count_from_symbol(decoder, pk_read_u64(in));
    } else {
        decoder->address = pk_read_u64(in);
        decoder->has_addresses = decoder->is_placed = true;
    }
    probe.address = decoder->address;
    probe.discriminator = flags & HAS_DISCRIMINATOR ? read_small(in) : 0;
    probe.kind = flags & KIND_MASK;
    if (probe.kind > PK_DIRECT_CALL_PROBE)
        pk_cursor_fail(in, "unknown kind of probe %u", probe.kind);
    if (decoder->is_placed && !(flags & IS_SENTINEL) && !in->failed)
        *pk_vector_add(&decoder->probes->probes) = probe;
}

static void read_tree(struct decoder *decoder, pk_probe_scope_id parent, uint32_t site,
                      unsigned depth)
{
    struct pk_cursor *in = &decoder->in;
    uint64_t guid = pk_read_u64(in);
    pk_probed_function_id function = pk_probed_function_find(decoder->probes, guid);
    if (function == PK_NONE)
        pk_cursor_fail(in, "no descriptor for the function with GUID %" PRIu64, guid);
    if (depth > MAX_INLINING)
        pk_cursor_fail(in, "more than %d levels of inlining", MAX_INLINING);
    size_t probes = pk_read_count(in, MIN_PROBE_BYTES);
    size_t inlinees = pk_read_count(in, MIN_INLINEE_BYTES);
    if (in->failed)
        return;
    if (parent == PK_NONE && !decoder->has_addresses)
        count_from_symbol(decoder, guid);
    pk_probe_scope_id scope = (pk_probe_scope_id)decoder->probes->scopes.count;
    *pk_vector_add(&decoder->probes->scopes) = (struct pk_probe_scope){parent, site, function};
    for (size_t i = 0; i < probes && !in->failed; i++)
        read_probe(decoder, scope);
    for (size_t i = 0; i < inlinees && !in->failed; i++)
        read_tree(decoder, scope, read_small(in), depth + 1);
}

static void sort_probes(struct pk_probes *probes)
{
    size_t count = probes->probes.count;
    struct pk_sort_key *keys = pk_alloc(count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = (struct pk_sort_key){probes->probes.items[i].address, 0, (uint32_t)i};
    pk_sort_keys(keys, count);
    struct pk_probe *sorted = pk_alloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = probes->probes.items[keys[i].index];
    free(keys);
    free(probes->probes.items);
    probes->probes.items = sorted;
    probes->probes.capacity = count;
}

struct pk_error *pk_probes_decode(struct pk_probes *probes,
                                  const struct pk_probe_sections *sections)
{
    PK_TRY(read_descriptors(probes, sections));
    if (!sections->probes.length)
        return NULL;
    struct decoder decoder = {.in = pk_cursor_over(sections->probes.start, sections->probes.length,
                                                   sections->path, ".pseudo_probe"),
                              .probes = probes};
    for (size_t i = 0; i < sections->symbol_count; i++)
        *pk_vector_add(&decoder.anchors) =
            (struct anchor){pk_md5(sections->symbols[i].name), sections->symbols[i].start};
    pk_sort(decoder.anchors.items, decoder.anchors.count, sizeof(struct anchor), pk_compare_starts);
    while (!decoder.in.failed && pk_cursor_left(&decoder.in))
        read_tree(&decoder, PK_NONE, 0, 0);
    pk_vector_fini(&decoder.anchors);
    sort_probes(probes);
    return pk_cursor_error(&decoder.in);
}

void pk_probes_fini(struct pk_probes *probes)
{
    pk_table_fini(&probes->functions);
    pk_vector_fini(&probes->scopes);
    pk_vector_fini(&probes->probes);
}

size_t pk_probes_from(const struct pk_probes *probes, uint64_t address)
{
    return address ? pk_count_up_to(&probes->probes, address - 1) : 0;
}
