/*
 * Writes the items of a packed body (packed.h). A function that takes AT writes into room that the
 * caller has reserved, and returns the end of what it wrote.
 */
#ifndef PK_SAMPLEPROF_MODEL_PACKED_WRITE_H
#define PK_SAMPLEPROF_MODEL_PACKED_WRITE_H

#include "base/uleb.h"
#include "sampleprof/model/findings.h"

struct pk_packing {
    enum pk_tail_kind tail_kind;
    const uint32_t *index_of; /* by name; NULL if the index is the name's id */
    struct pk_findings found; /* in all that has been written */
};

/* Room for an inlinee's start and one length, or for a line or a target. */
enum { PK_ITEM_BYTES = 5 * PK_MAX_ULEB };

PK_INLINE char *pk_pack_loc(char *at, pk_loc loc, pk_loc *bits)
{
    uint32_t offset = pk_loc_offset(loc), discriminator = pk_loc_discriminator(loc);
    if (PK_UNLIKELY((offset | discriminator) >= 0x80)) {
        *bits |= loc;
        return pk_encode_uleb_word(pk_encode_uleb_word(at, offset), discriminator);
    }
    at[0] = (char)offset;
    at[1] = (char)discriminator;
    return at + 2;
}

PK_INLINE char *pk_pack_count(struct pk_packing *packing, char *at, uint64_t count)
{
    pk_see_count(&packing->found, count);
    return pk_encode_small_uleb(at, count);
}

PK_INLINE char *pk_pack_name(struct pk_packing *packing, char *at, pk_name name, enum pk_role role)
{
    pk_see_name(&packing->found, name, role);
    return pk_encode_uleb_word(at, packing->index_of ? packing->index_of[name] : name);
}

PK_INLINE char *pk_pack_targets(struct pk_packing *packing, char *at, struct pk_targets targets,
                                enum pk_role role)
{
    at = pk_encode_small_uleb(at, targets.count);
    for (size_t i = 0; PK_UNLIKELY(i < targets.count); i++) {
        at = pk_pack_name(packing, at, targets.items[i].name, role);
        at = pk_pack_count(packing, at, targets.items[i].count);
    }
    return at;
}

PK_INLINE char *pk_pack_line(struct pk_packing *packing, char *at, struct pk_line line,
                             struct pk_targets targets)
{
    at = pk_pack_count(packing, pk_pack_loc(at, line.loc, &packing->found.line_bits), line.count);
    return pk_pack_targets(packing, at, targets, PK_AS_TARGET);
}

/* The start of an inlinee. Its lines must follow. */
PK_INLINE char *pk_pack_inlinee(struct pk_packing *packing, char *at, pk_loc site, pk_name name,
                                uint64_t total)
{
    at = pk_pack_name(packing, pk_pack_loc(at, site, &packing->found.site_bits), name,
                      PK_AS_INLINEE);
    return pk_pack_count(packing, at, total);
}

PK_INLINE void pk_put_packed_line(struct pk_packing *packing, struct pk_buffer *out,
                                  struct pk_line line, struct pk_targets targets)
{
    char *at = pk_buffer_reserve(out, (1 + targets.count) * PK_ITEM_BYTES);
    pk_buffer_commit(out, pk_pack_line(packing, at, line, targets));
}

PK_INLINE void pk_put_packed_inlinee(struct pk_packing *packing, struct pk_buffer *out, pk_loc site,
                                     pk_name name, uint64_t total)
{
    char *at = pk_buffer_reserve(out, PK_ITEM_BYTES);
    pk_buffer_commit(out, pk_pack_inlinee(packing, at, site, name, total));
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

PK_INLINE void pk_put_empty_tail(const struct pk_packing *packing, struct pk_buffer *out)
{
    if (packing->tail_kind != PK_NO_TAIL)
        pk_put_char(out, 0);
}

/* Writes as much as the kind of tail holds. A precedence alone decides nothing, and is left out. */
static inline void pk_put_tail(struct pk_packing *packing, struct pk_buffer *out,
                               struct pk_targets vtables, struct pk_metadata metadata)
{
    if (packing->tail_kind == PK_NO_TAIL)
        return;
    size_t sites = 0;
    for (size_t i = 0; i < vtables.count; i++)
        sites += i == 0 || vtables.items[i].loc != vtables.items[i - 1].loc;
    bool is_full = packing->tail_kind == PK_FULL_TAIL,
         has_metadata = is_full && (metadata.checksum || metadata.attributes);
    char *at = pk_buffer_reserve(out, (1 + sites + vtables.count) * PK_ITEM_BYTES);
    at = pk_encode_small_uleb(at, is_full ? 2 * sites + has_metadata : sites);
    while (vtables.count) {
        struct pk_targets site = pk_targets_take(&vtables, vtables.items->loc);
        at = pk_pack_targets(packing, pk_pack_loc(at, site.items->loc, &(pk_loc){0}), site,
                             PK_AS_VTABLE);
        packing->found.features |= PK_HAS_VTABLES;
    }
    if (has_metadata) {
        pk_see_metadata(&packing->found, metadata);
        at = pk_encode_uleb(at, metadata.checksum);
        at = pk_encode_uleb(pk_encode_uleb(at, metadata.attributes), metadata.precedence);
    }
    pk_buffer_commit(out, at);
}

#endif
