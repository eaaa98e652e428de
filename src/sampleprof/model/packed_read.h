/*
 * Reads the items of a packed body (packed.h). Each function takes the item at *AT and moves past
 * it. Bytes that have been checked need no GUARD, and passing NULL compiles every check away.
 */
#ifndef PK_SAMPLEPROF_MODEL_PACKED_READ_H
#define PK_SAMPLEPROF_MODEL_PACKED_READ_H

#include "base/cursor.h"
#include "base/uleb.h"
#include "sampleprof/model/body.h"
#include "sampleprof/model/packed.h"

/*
 * Damage fails the cursor, and all later items are then 0. AT can stay in a register, because the
 * cursor is brought up to date only near its end, or to fail.
 */
struct pk_guard {
    struct pk_cursor *in;
    const uint8_t *words_end; /* a word can be read at any address below this */
    size_t name_count;
    uint32_t max_line_offset;
};

/* The fewest bytes that each sort of item takes, which bound the lengths of their lists. */
enum { PK_LINE_BYTES = 4, PK_TARGET_BYTES = 2, PK_INLINEE_BYTES = 6, PK_SITE_BYTES = 3 };

/* Returns the cursor, placed at *AT to be failed there, and moves *AT to the end. */
PK_INLINE struct pk_cursor *pk_guard_stop(const struct pk_guard *guard, const uint8_t **at)
{
    guard->in->at = *at;
    *at = guard->in->end;
    return guard->in;
}

PK_INLINE bool pk_has_word(const struct pk_guard *guard, const uint8_t *at)
{
    return !guard || at < guard->words_end;
}

PK_INLINE uint64_t pk_take_number(const struct pk_guard *guard, const uint8_t **at)
{
    uint64_t value;
    if (!guard)
        return pk_take_uleb(at);
    if (PK_LIKELY(pk_has_word(guard, *at) && pk_scan_uleb_word(at, &value)))
        return value;
    guard->in->at = *at;
    value = pk_read_long_uleb(guard->in);
    *at = guard->in->at;
    return value;
}

/* The same for a number that is usually below 128. */
PK_INLINE uint64_t pk_take_small(const struct pk_guard *guard, const uint8_t **at)
{
    return PK_LIKELY(pk_has_word(guard, *at) && **at < 0x80) ? *(*at)++ : pk_take_number(guard, at);
}

PK_INLINE uint32_t pk_bound_length(const struct pk_guard *guard, const uint8_t **at,
                                   uint64_t length, size_t item_bytes)
{
    if (!guard ||
        PK_LIKELY(length < UINT32_MAX && length * item_bytes <= (size_t)(guard->in->end - *at)))
        return (uint32_t)length;
    return (uint32_t)pk_cursor_bound(pk_guard_stop(guard, at), length, item_bytes);
}

/* The length of a list whose items take at least ITEM_BYTES. */
PK_INLINE uint32_t pk_take_length(const struct pk_guard *guard, const uint8_t **at,
                                  size_t item_bytes)
{
    uint64_t length = pk_take_small(guard, at);
    return pk_bound_length(guard, at, length, item_bytes);
}

/* Only an inlinee's offset may have 32 bits. */
PK_INLINE pk_loc pk_take_loc(const struct pk_guard *guard, const uint8_t **at, bool is_inlinee)
{
    const uint8_t *bytes = *at;
    if (PK_LIKELY(pk_has_word(guard, bytes) && (bytes[0] | bytes[1]) < 0x80)) {
        *at += 2;
        return pk_loc_of(bytes[0], bytes[1]);
    }
    uint64_t offset = pk_take_small(guard, at), discriminator = pk_take_small(guard, at);
    const char *fault = guard ? pk_loc_fault(offset, discriminator,
                                             is_inlinee ? UINT32_MAX : guard->max_line_offset)
                              : NULL;
    if (PK_UNLIKELY(fault))
        pk_cursor_fail(pk_guard_stop(guard, at), "%s", fault);
    return pk_loc_of((uint32_t)offset, (uint32_t)discriminator);
}

PK_INLINE uint32_t pk_take_index(const struct pk_guard *guard, const uint8_t **at)
{
    uint64_t index = pk_take_number(guard, at);
    if (!guard || PK_LIKELY(index < guard->name_count))
        return (uint32_t)index;
    pk_cursor_fail_index(pk_guard_stop(guard, at), "name", index, guard->name_count);
    return 0;
}

/* A line, or a location with vtables. Its targets follow. */
struct pk_packed_line {
    pk_loc loc;
    uint64_t count;
    uint32_t target_count;
};

PK_INLINE struct pk_packed_line pk_take_line(const struct pk_guard *guard, const uint8_t **at)
{
    /* Most lines have a byte each for offset, discriminator and count, and then 0 targets. */
    const uint8_t *bytes = *at;
    if (pk_has_word(guard, bytes) && !(pk_load_u32(bytes, PK_LITTLE_ENDIAN) & 0xff808080)) {
        *at += PK_LINE_BYTES;
        return (struct pk_packed_line){pk_loc_of(bytes[0], bytes[1]), bytes[2], 0};
    }
    struct pk_packed_line line;
    line.loc = pk_take_loc(guard, at, false);
    line.count = pk_take_number(guard, at);
    line.target_count = pk_take_length(guard, at, PK_TARGET_BYTES);
    return line;
}

/* The name is an index, and the location is left 0. */
PK_INLINE struct pk_target pk_take_target(const struct pk_guard *guard, const uint8_t **at)
{
    pk_name index = pk_take_index(guard, at);
    return (struct pk_target){.count = pk_take_number(guard, at), .name = index};
}

/* The start of an inlinee. Its lines follow. */
struct pk_packed_inlinee {
    pk_loc site;
    uint64_t total;
    uint32_t index;
};

PK_INLINE struct pk_packed_inlinee pk_take_inlinee(const struct pk_guard *guard, const uint8_t **at)
{
    struct pk_packed_inlinee inlinee;
    inlinee.site = pk_take_loc(guard, at, true);
    inlinee.index = pk_take_index(guard, at);
    inlinee.total = pk_take_small(guard, at);
    return inlinee;
}

/* What follows: first the locations with vtables, and then the metadata. */
struct pk_packed_tail {
    uint32_t site_count;
    bool has_metadata;
};

PK_INLINE struct pk_packed_tail pk_take_tail(const struct pk_guard *guard, const uint8_t **at,
                                             enum pk_tail_kind tail_kind)
{
    uint64_t length = tail_kind == PK_NO_TAIL ? 0 : pk_take_small(guard, at);
    if (PK_LIKELY(!length))
        return (struct pk_packed_tail){0};
    if (tail_kind == PK_FULL_TAIL)
        return (struct pk_packed_tail){(uint32_t)(length / 2), length % 2};
    return (struct pk_packed_tail){pk_bound_length(guard, at, length, PK_SITE_BYTES), false};
}

PK_INLINE struct pk_packed_line pk_take_vtable_site(const struct pk_guard *guard,
                                                    const uint8_t **at)
{
    pk_loc loc = pk_take_loc(guard, at, false);
    return (struct pk_packed_line){loc, 0, pk_take_length(guard, at, PK_TARGET_BYTES)};
}

/* No file has this, so it needs no guard. */
PK_INLINE struct pk_metadata pk_take_metadata(const uint8_t **at)
{
    struct pk_metadata metadata;
    metadata.checksum = pk_take_uleb(at);
    metadata.attributes = (uint32_t)pk_take_small_uleb(at);
    metadata.precedence = (uint32_t)pk_take_small_uleb(at);
    return metadata;
}

#endif
