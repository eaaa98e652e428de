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
 * Only rare items can be malformed, so the usual ones cost no check, not even for the end of the
 * bytes. The caller tests for that between items, and may so read PK_GUARD_PADDING bytes too many.
 */
struct pk_guard {
    struct pk_cursor *in; /* is failed by damage; its place means nothing until then */
    uint32_t max_line_offset;
};

/* The fewest bytes that each sort of item takes, which bound the lengths of their lists. */
enum { PK_LINE_BYTES = 4, PK_TARGET_BYTES = 2, PK_INLINEE_BYTES = 6, PK_SITE_BYTES = 3 };

/* Returns the cursor, placed at AT to be failed there. Past the end, that is the first cause. */
static inline struct pk_cursor *pk_guard_at(const struct pk_guard *guard, const uint8_t *at)
{
    struct pk_cursor *in = guard->in;
    in->at = PK_MIN(at, in->end);
    if (at > in->end)
        pk_read_long_uleb(in);
    return in;
}

PK_INLINE uint64_t pk_take_number(const struct pk_guard *guard, const uint8_t **at)
{
    uint64_t value;
    if (!guard)
        return pk_take_uleb(at);
    if (PK_LIKELY(pk_scan_uleb_word(at, &value)))
        return value;
    value = pk_read_long_uleb(pk_guard_at(guard, *at));
    *at = guard->in->at + guard->in->failed; /* damage ends the caller's loops */
    return value;
}

/* The same for a number that is usually below 128. */
PK_INLINE uint64_t pk_take_small(const struct pk_guard *guard, const uint8_t **at)
{
    return PK_LIKELY(**at < 0x80) ? *(*at)++ : pk_take_number(guard, at);
}

/* The length of a list whose items take at least ITEM_BYTES. */
PK_INLINE uint32_t pk_take_length(const struct pk_guard *guard, const uint8_t **at,
                                  size_t item_bytes)
{
    if (PK_LIKELY(**at < 0x80))
        return *(*at)++;
    uint64_t length = pk_take_number(guard, at);
    return (uint32_t)(guard ? pk_cursor_bound(pk_guard_at(guard, *at), length, item_bytes)
                            : length);
}

/* Only an inlinee's offset may have 32 bits. */
PK_INLINE pk_loc pk_take_loc(const struct pk_guard *guard, const uint8_t **at, bool is_inlinee)
{
    const uint8_t *bytes = *at;
    if (PK_LIKELY((bytes[0] | bytes[1]) < 0x80)) {
        *at += 2;
        return pk_loc_of(bytes[0], bytes[1]);
    }
    uint64_t offset = pk_take_small(guard, at), discriminator = pk_take_small(guard, at);
    const char *fault = guard ? pk_loc_fault(offset, discriminator,
                                             is_inlinee ? UINT32_MAX : guard->max_line_offset)
                              : NULL;
    if (PK_UNLIKELY(fault))
        pk_cursor_fail(pk_guard_at(guard, *at), "%s", fault);
    return pk_loc_of((uint32_t)offset, (uint32_t)discriminator);
}

/* A line, or a location with vtables. Its targets follow. */
struct pk_packed_line {
    pk_loc loc;
    uint64_t count;
    uint32_t target_count;
};

/* Most lines are short: a byte each for offset, discriminator and count, and then 0 targets. */
#define PK_NOT_IN_SHORT_LINE 0xff808080U

/* Whether the COUNT lines at AT are at most four, and short. One branch, and not a loop's many. */
PK_INLINE bool pk_are_few_short_lines(const uint8_t *at, const uint8_t *end, uint32_t count)
{
    typedef uint32_t lines __attribute__((vector_size(4 * PK_LINE_BYTES)));
    lines four;
    if (end - at < (ptrdiff_t)sizeof four)
        return false;
    memcpy(&four, at, sizeof four);
    four &= (lines)((lines){0, 1, 2, 3} < count) & htole32(PK_NOT_IN_SHORT_LINE);
    return !(four[0] | four[1] | four[2] | four[3] | (count > 4));
}

PK_INLINE struct pk_packed_line pk_take_line(const struct pk_guard *guard, const uint8_t **at)
{
    const uint8_t *bytes = *at;
    if (!(pk_load_u32(bytes, PK_LITTLE_ENDIAN) & PK_NOT_IN_SHORT_LINE)) {
        *at += PK_LINE_BYTES;
        return (struct pk_packed_line){pk_loc_of(bytes[0], bytes[1]), bytes[2], 0};
    }
    struct pk_packed_line line;
    line.loc = pk_take_loc(guard, at, false);
    line.count = pk_take_number(guard, at);
    line.target_count = pk_take_length(guard, at, PK_TARGET_BYTES);
    return line;
}

struct pk_packed_target {
    uint64_t index, count;
};

PK_INLINE struct pk_packed_target pk_take_target(const struct pk_guard *guard, const uint8_t **at)
{
    uint64_t index = pk_take_number(guard, at);
    return (struct pk_packed_target){index, pk_take_number(guard, at)};
}

/* The start of an inlinee. Its lines follow. */
struct pk_packed_inlinee {
    pk_loc site;
    uint64_t index, total;
};

PK_INLINE struct pk_packed_inlinee pk_take_inlinee(const struct pk_guard *guard, const uint8_t **at)
{
    struct pk_packed_inlinee inlinee;
    inlinee.site = pk_take_loc(guard, at, true);
    inlinee.index = pk_take_number(guard, at);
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
    if (tail_kind == PK_NO_TAIL)
        return (struct pk_packed_tail){0};
    if (tail_kind == PK_VTABLE_TAIL)
        return (struct pk_packed_tail){pk_take_length(guard, at, PK_SITE_BYTES), false};
    uint64_t both = pk_take_small_uleb(at);
    return (struct pk_packed_tail){(uint32_t)(both / 2), both % 2};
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
