#include "instrprof/formats/value_block.h"

enum { HEADER_BYTES = 8, VALUE_BYTES = 16 };

static void read_kind(struct pk_cursor *in, struct pk_value_block *block)
{
    const uint8_t *header = pk_read_bytes(in, HEADER_BYTES);
    if (!header)
        return;
    uint32_t kind = pk_load_u32(header, block->order),
             count = pk_load_u32(header + 4, block->order);
    if (kind >= PK_VALUE_KINDS || block->sites[kind]) {
        in->at = header;
        pk_cursor_fail(in, "value kind %" PRIu32 " is unknown, or comes twice", kind);
        return;
    }
    const uint8_t *sites = pk_read_bytes(in, (uint64_t)count + pk_padding(count));
    uint64_t values = 0;
    for (size_t i = 0; sites && i < count; i++)
        values += sites[i];
    pk_read_bytes(in, values * VALUE_BYTES);
    block->sites[kind] = sites;
    block->site_counts[kind] = count;
}

struct pk_value_block pk_read_value_block(struct pk_cursor *in, enum pk_byte_order order)
{
    struct pk_value_block block = {.order = order};
    const uint8_t *start = pk_read_bytes(in, HEADER_BYTES);
    if (!start)
        return block;
    uint32_t size = pk_load_u32(start, order), kinds = pk_load_u32(start + 4, order);
    for (uint32_t i = 0; i < kinds && !in->failed; i++)
        read_kind(in, &block);
    if (!in->failed && size != (size_t)(in->at - start)) {
        size_t actual = (size_t)(in->at - start);
        in->at = start;
        pk_cursor_fail(in, "a block of values claims %" PRIu32 " bytes and has %zu", size, actual);
    }
    return in->failed ? (struct pk_value_block){0} : block;
}

void pk_decode_value_block(const struct pk_value_block *block, struct pk_value_site *sites,
                           struct pk_arena *arena)
{
    for (int kind = 0; kind < PK_VALUE_KINDS; kind++) {
        size_t count = block->site_counts[kind];
        if (!count)
            continue;
        const uint8_t *at = block->sites[kind] + count + pk_padding(count);
        for (size_t i = 0; i < count; i++) {
            uint32_t size = block->sites[kind][i];
            struct pk_value *values = size ? pk_arena_alloc(arena, size * sizeof *values) : NULL;
            for (size_t value = 0; value < size; value++, at += VALUE_BYTES)
                values[value] = (struct pk_value){pk_load_u64(at, block->order),
                                                  pk_load_u64(at + 8, block->order)};
            *sites++ = (struct pk_value_site){values, size, .capacity = (uint8_t)size};
        }
    }
}

size_t pk_value_block_size(const struct pk_instr_record *record, enum pk_value_kind kind_count)
{
    size_t size = HEADER_BYTES;
    for (enum pk_value_kind kind = 0; record->extras && kind < kind_count; kind++) {
        struct pk_value_sites sites = pk_sites_of(record, kind);
        size += sites.count ? HEADER_BYTES + sites.count + pk_padding(sites.count) : 0;
        for (size_t i = 0; i < sites.count; i++)
            size += sites.items[i].count * (size_t)VALUE_BYTES;
    }
    return size;
}

static void put_kind(struct pk_buffer *out, enum pk_value_kind kind, struct pk_value_sites sites)
{
    pk_put_u32(out, kind);
    pk_put_u32(out, (uint32_t)sites.count);
    for (size_t i = 0; i < sites.count; i++) {
        assert(sites.items[i].count <= PK_MAX_SITE_VALUES);
        pk_put_char(out, (char)sites.items[i].count);
    }
    pk_put_repeated(out, '\0', pk_padding(sites.count));
    for (const struct pk_value_site *site = sites.items; site < sites.items + sites.count; site++) {
        for (size_t i = 0; i < site->count; i++) {
            pk_put_u64(out, site->values[i].value);
            pk_put_u64(out, site->values[i].count);
        }
    }
}

void pk_put_value_block(struct pk_buffer *out, const struct pk_instr_record *record,
                        enum pk_value_kind kind_count)
{
    uint32_t kinds = 0;
    for (enum pk_value_kind kind = 0; record->extras && kind < kind_count; kind++)
        kinds += pk_sites_of(record, kind).count > 0;
    pk_put_u32(out, (uint32_t)pk_value_block_size(record, kind_count));
    pk_put_u32(out, kinds);
    for (enum pk_value_kind kind = 0; kinds && kind < kind_count; kind++)
        if (pk_sites_of(record, kind).count)
            put_kind(out, kind, pk_sites_of(record, kind));
}
