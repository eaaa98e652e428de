/*
 * Writes the items of a packed body (packed.h). A function that takes AT writes into room that the
 * caller has reserved, and returns the end of what it wrote. INDEX_OF gives each name's index in
 * the bytes, and is NULL where that is the name's id.
 */
#ifndef PK_SAMPLEPROF_MODEL_PACKED_WRITE_H
#define PK_SAMPLEPROF_MODEL_PACKED_WRITE_H

#include "base/uleb.h"
#include "sampleprof/model/body.h"
#include "sampleprof/model/packed.h"

/* Room for an inlinee's start and one length, or for a line or a target. */
enum { PK_ITEM_BYTES = 5 * PK_MAX_ULEB };

PK_INLINE char *pk_pack_loc(char *at, pk_loc loc)
{
    uint32_t offset = pk_loc_offset(loc), discriminator = pk_loc_discriminator(loc);
    if (PK_UNLIKELY((offset | discriminator) >= 0x80))
        return pk_encode_uleb_word(pk_encode_uleb_word(at, offset), discriminator);
    at[0] = (char)offset;
    at[1] = (char)discriminator;
    return at + 2;
}

PK_INLINE char *pk_pack_name(char *at, pk_name name, const uint32_t *index_of)
{
    return pk_encode_uleb_word(at, index_of ? index_of[name] : name);
}

PK_INLINE char *pk_pack_targets(char *at, struct pk_targets targets, const uint32_t *index_of)
{
    at = pk_encode_small_uleb(at, targets.count);
    for (size_t i = 0; PK_UNLIKELY(i < targets.count); i++)
        at = pk_encode_uleb_word(pk_pack_name(at, targets.items[i].name, index_of),
                                 targets.items[i].count);
    return at;
}

PK_INLINE char *pk_pack_line(char *at, struct pk_line line, struct pk_targets targets,
                             const uint32_t *index_of)
{
    at = pk_encode_small_uleb(pk_pack_loc(at, line.loc), line.count);
    return pk_pack_targets(at, targets, index_of);
}

/* The start of an inlinee. Its lines must follow. */
PK_INLINE char *pk_pack_inlinee(char *at, pk_loc site, pk_name name, uint64_t total,
                                const uint32_t *index_of)
{
    return pk_encode_small_uleb(pk_pack_name(pk_pack_loc(at, site), name, index_of), total);
}

PK_INLINE void pk_put_packed_line(struct pk_buffer *out, struct pk_line line,
                                  struct pk_targets targets, const uint32_t *index_of)
{
    char *at = pk_buffer_reserve(out, (1 + targets.count) * PK_ITEM_BYTES);
    pk_buffer_commit(out, pk_pack_line(at, line, targets, index_of));
}

/* Starts a list whose length is not known yet. Returns the place of that, for pk_end_list. */
PK_INLINE size_t pk_begin_list(struct pk_buffer *out)
{
    pk_buffer_reserve(out, 1);
    return out->size++;
}

/* What follows START moves if LENGTH needs more than a byte. */
PK_INLINE void pk_end_list(struct pk_buffer *out, size_t start, uint64_t length)
{
    if (PK_LIKELY(length < 0x80))
        out->data[start] = (char)length;
    else
        pk_buffer_widen_uleb(out, start, length);
}

PK_INLINE void pk_put_empty_tail(struct pk_buffer *out, enum pk_tail_kind tail_kind)
{
    if (tail_kind != PK_NO_TAIL)
        pk_put_char(out, 0);
}

/* Writes as much as TAIL_KIND holds. A precedence alone decides nothing, and is left out. */
static inline void pk_put_tail(struct pk_buffer *out, enum pk_tail_kind tail_kind,
                               struct pk_targets vtables, struct pk_metadata metadata,
                               const uint32_t *index_of)
{
    if (tail_kind == PK_NO_TAIL)
        return;
    size_t sites = 0;
    for (size_t i = 0; i < vtables.count; i++)
        sites += i == 0 || vtables.items[i].loc != vtables.items[i - 1].loc;
    bool has_metadata = tail_kind == PK_FULL_TAIL && (metadata.checksum || metadata.attributes);
    char *at = pk_buffer_reserve(out, (1 + sites + vtables.count) * PK_ITEM_BYTES);
    at = pk_encode_small_uleb(at, tail_kind == PK_FULL_TAIL ? 2 * sites + has_metadata : sites);
    while (vtables.count) {
        struct pk_targets site = pk_targets_take(&vtables, vtables.items->loc);
        at = pk_pack_targets(pk_pack_loc(at, site.items->loc), site, index_of);
    }
    if (has_metadata) {
        at = pk_encode_uleb(at, metadata.checksum);
        at = pk_encode_uleb(pk_encode_uleb(at, metadata.attributes), metadata.precedence);
    }
    pk_buffer_commit(out, at);
}

#endif
