/*
 * The values of one record, as raw and indexed files store them:
 *
 *     block = u32 size of the whole block, u32 number of kinds, kinds
 *     kind  = u32 kind, u32 number of sites, a byte for each site with its number of values,
 *             zeros up to a multiple of 8, and then for each value: u64 value, u64 count
 */
#ifndef PK_INSTRPROF_FORMATS_VALUE_BLOCK_H
#define PK_INSTRPROF_FORMATS_VALUE_BLOCK_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "instrprof/model/record.h"

enum { PK_MAX_SITE_VALUES = 255, PK_EMPTY_BLOCK_BYTES = 8 };

/* A block that has been checked, and still lies in its file. */
struct pk_value_block {
    enum pk_byte_order order;
    uint32_t site_counts[PK_VALUE_KINDS];
    const uint8_t *sites[PK_VALUE_KINDS];
};

/* Moves past a little-endian block without sites, as most are, if that is what comes next. */
PK_INLINE bool pk_skip_empty_value_block(struct pk_cursor *in)
{
    bool is_empty = pk_cursor_left(in) >= PK_EMPTY_BLOCK_BYTES &&
                    pk_load_u64(in->at, PK_LITTLE_ENDIAN) == PK_EMPTY_BLOCK_BYTES;
    in->at += is_empty ? PK_EMPTY_BLOCK_BYTES : 0;
    return is_empty;
}

/* The block has no sites if IN fails. */
struct pk_value_block pk_read_value_block(struct pk_cursor *in, enum pk_byte_order order);
/* Fills SITES, kind after kind. */
void pk_decode_value_block(const struct pk_value_block *block, struct pk_value_site *sites,
                           struct pk_arena *arena);

/* These two leave out the kinds from KIND_COUNT on. No site has more than PK_MAX_SITE_VALUES. */
size_t pk_value_block_size(const struct pk_instr_record *record, enum pk_value_kind kind_count);
void pk_put_value_block(struct pk_buffer *out, const struct pk_instr_record *record,
                        enum pk_value_kind kind_count);

#endif
