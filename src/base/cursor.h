/*
 * Reads binary data. A failure is sticky: the cursor keeps the first cause and its place, and every
 * later read gives zero, so callers check once per record.
 */
#ifndef PK_BASE_CURSOR_H
#define PK_BASE_CURSOR_H

#include "base/byte_order.h"
#include "base/error.h"
#include "base/text.h"

struct pk_cursor {
    const uint8_t *at, *end;
    const uint8_t *origin;  /* offsets in messages count from here */
    uint64_t origin_offset; /* in the file, if only a piece of that is in memory */
    const char *path;
    const char *part; /* such as "name table" */
    bool failed;
    size_t failed_offset;
    char cause[160];
};

static inline struct pk_cursor pk_cursor_over(const void *data, size_t size, const char *path,
                                              const char *part)
{
    const uint8_t *start = data;
    return (struct pk_cursor){
        .at = start, .end = start + size, .origin = start, .path = path, .part = part};
}

static inline size_t pk_cursor_left(const struct pk_cursor *in)
{
    return (size_t)(in->end - in->at);
}

/* Where the cursor stands in its file. */
static inline uint64_t pk_cursor_offset(const struct pk_cursor *in)
{
    return in->origin_offset + (uint64_t)(in->at - in->origin);
}

/* Fails the cursor where it stands, unless it has failed before. */
void pk_cursor_fail(struct pk_cursor *in, const char *format, ...) PK_PRINTF(2, 3);
/* "PATH: PART, offset 0x1f40: cause", or NULL if the cursor has not failed. */
PK_MUST_USE struct pk_error *pk_cursor_error(const struct pk_cursor *in);

uint64_t pk_read_long_uleb(struct pk_cursor *in);

PK_INLINE uint64_t pk_read_uleb(struct pk_cursor *in)
{
    const uint8_t *at = in->at;
    if (PK_LIKELY(in->end - at >= 3)) {
        uint64_t value = at[0];
        if (value < 0x80) {
            in->at = at + 1;
            return value;
        }
        uint64_t third = at[1] >> 7; /* whether there is one: too erratic for a branch */
        if (PK_LIKELY(!(at[1] & at[2] & 0x80))) {
            in->at = at + 2 + third;
            return (value & 0x7f) | (uint64_t)(at[1] & 0x7f) << 7 | (at[2] & -third) << 14;
        }
    }
    return pk_read_long_uleb(in);
}

/* COUNT, if that many items of at least ITEM_BYTES can follow; else fails and gives 0. */
PK_INLINE size_t pk_cursor_bound(struct pk_cursor *in, uint64_t count, size_t item_bytes)
{
    if (PK_LIKELY(count <= pk_cursor_left(in) / item_bytes && count < UINT32_MAX))
        return (size_t)count;
    pk_cursor_fail(in, "truncated or damaged: %" PRIu64 " items cannot fit in the %zu bytes left",
                   count, pk_cursor_left(in));
    return 0;
}

PK_INLINE size_t pk_read_count(struct pk_cursor *in, size_t item_bytes)
{
    return pk_cursor_bound(in, pk_read_uleb(in), item_bytes);
}

void pk_cursor_fail_truncated(struct pk_cursor *in, uint64_t expected);
/* For an INDEX outside a table of COUNT items, each a NOUN. */
void pk_cursor_fail_index(struct pk_cursor *in, const char *noun, uint64_t index, size_t count);

/* The next SIZE bytes in place, or NULL. */
PK_INLINE const uint8_t *pk_read_bytes(struct pk_cursor *in, uint64_t size)
{
    if (PK_UNLIKELY(size > pk_cursor_left(in) || in->failed)) {
        pk_cursor_fail_truncated(in, size);
        return NULL;
    }
    in->at += size;
    return in->at - size;
}

/* Moves past the next SIZE bytes, and returns a cursor over them alone, which calls them PART. */
struct pk_cursor pk_read_part(struct pk_cursor *in, uint64_t size, const char *part);

static inline void pk_skip_zeros(struct pk_cursor *in)
{
    while (pk_cursor_left(in) && !*in->at)
        in->at++;
}

static inline uint8_t pk_read_byte(struct pk_cursor *in)
{
    const uint8_t *byte = pk_cursor_left(in) ? in->at++ : pk_read_bytes(in, 1);
    return byte ? *byte : 0;
}

/* A signed LEB128 number in two's complement, ready to be added to an unsigned one. */
static inline uint64_t pk_read_sleb(struct pk_cursor *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = pk_read_byte(in);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return byte & 0x40 ? value | UINT64_MAX << shift << 7 : value;
    }
    pk_cursor_fail(in, "a number is longer than 64 bits");
    return 0;
}

/* Fixed-width integers are little-endian. */
PK_INLINE uint32_t pk_read_u32(struct pk_cursor *in)
{
    const uint8_t *bytes = pk_read_bytes(in, sizeof(uint32_t));
    return bytes ? pk_load_u32(bytes, PK_LITTLE_ENDIAN) : 0;
}

PK_INLINE uint64_t pk_read_u64(struct pk_cursor *in)
{
    const uint8_t *bytes = pk_read_bytes(in, sizeof(uint64_t));
    return bytes ? pk_load_u64(bytes, PK_LITTLE_ENDIAN) : 0;
}

/* A NUL-terminated string in place. */
struct pk_text pk_read_string(struct pk_cursor *in);

#endif
