/* A place in a function: a line's offset from its start, or a probe id, and a discriminator. */
#ifndef PK_NAMES_LOCATION_H
#define PK_NAMES_LOCATION_H

#include "base/buffer.h"

enum {
    PK_MAX_LINE_OFFSET = 65535,
    PK_MAX_DEPTH = 4096, /* of inlining, and of context frames; so walks may recurse */
};

/* The causes that every reader gives for input past a limit. */
#define PK_TOO_DEEP "inlining is nested deeper than the limit of 4,096 levels"
#define PK_TOO_MANY_FRAMES "a context has more than the limit of 4,096 frames"
#define PK_OFFSET_TOO_LARGE "a line offset is above the limit of 65535"

/* Compares as (offset, discriminator). */
typedef uint64_t pk_loc;

static inline pk_loc pk_loc_of(uint32_t offset, uint32_t discriminator)
{
    return (pk_loc)offset << 32 | discriminator;
}

static inline uint32_t pk_loc_offset(pk_loc loc)
{
    return (uint32_t)(loc >> 32);
}

static inline uint32_t pk_loc_discriminator(pk_loc loc)
{
    return (uint32_t)loc;
}

/* Why these numbers from a file make no location, or NULL. */
static inline const char *pk_loc_fault(uint64_t offset, uint64_t discriminator, uint32_t max_offset)
{
    if (offset > max_offset)
        return PK_OFFSET_TOO_LARGE;
    return discriminator > UINT32_MAX ? "a discriminator does not fit 32 bits" : NULL;
}

/* An offset is stored modulo 2^16, so a line above its function's first has a large one. */
static inline int64_t pk_signed_offset(pk_loc loc)
{
    int64_t offset = pk_loc_offset(loc);
    bool wraps = offset > PK_MAX_LINE_OFFSET / 2 && offset <= PK_MAX_LINE_OFFSET;
    return wraps ? offset - PK_MAX_LINE_OFFSET - 1 : offset;
}

enum { PK_MAX_LOC_BYTES = 2 * PK_MAX_DECIMAL };

/* "3", or "3.1" with a discriminator. */
PK_INLINE char *pk_encode_loc(char *at, pk_loc loc)
{
    at = pk_encode_short_decimal(at, pk_loc_offset(loc));
    if (!pk_loc_discriminator(loc))
        return at;
    *at = '.';
    return pk_encode_short_decimal(at + 1, pk_loc_discriminator(loc));
}

static inline void pk_put_loc(struct pk_buffer *buffer, pk_loc loc)
{
    pk_buffer_commit(buffer, pk_encode_loc(pk_buffer_reserve(buffer, PK_MAX_LOC_BYTES), loc));
}

/* Where lines stand for fdata's records, an end of a branch that is outside the function. */
#define PK_NO_OFFSET UINT32_MAX

/* The location of a branch between two offsets in machine code. A sample has only the first. */
static inline pk_loc pk_code_loc(uint64_t from, uint64_t to)
{
    return pk_loc_of((uint32_t)PK_MIN(from, PK_NO_OFFSET), (uint32_t)PK_MIN(to, PK_NO_OFFSET));
}

/* In hexadecimal: "1c -> 20" within a function, "-> 0" into it, and else "1c". */
static inline void pk_put_code_loc(struct pk_buffer *buffer, pk_loc loc)
{
    uint32_t from = pk_loc_offset(loc), to = pk_loc_discriminator(loc);
    if (from != PK_NO_OFFSET)
        pk_put_hex(buffer, from);
    if (to != PK_NO_OFFSET) {
        pk_put_string(buffer, from != PK_NO_OFFSET ? " -> " : "-> ");
        pk_put_hex(buffer, to);
    }
}

/* Appends " (-3)" if the offset of LOC is negative, and returns whether it is. */
static inline bool pk_put_negative_offset(struct pk_buffer *buffer, pk_loc loc)
{
    if (pk_signed_offset(loc) >= 0)
        return false;
    pk_put_string(buffer, " (-");
    pk_put_decimal(buffer, (uint64_t)-pk_signed_offset(loc));
    pk_put_char(buffer, ')');
    return true;
}

/* Reads "3" or "3.1" at *AT and moves past it. Either number may take 32 bits. */
PK_INLINE bool pk_scan_loc(const char **at, const char *end, pk_loc *loc)
{
    uint64_t offset, discriminator = 0;
    if (!pk_scan_decimal(at, end, &offset))
        return false;
    if (*at < end && **at == '.') {
        ++*at;
        if (!pk_scan_decimal(at, end, &discriminator))
            return false;
    }
    *loc = pk_loc_of((uint32_t)offset, (uint32_t)discriminator);
    return offset <= UINT32_MAX && discriminator <= UINT32_MAX;
}

/* Splits "name:3.1" at its last colon. False, with FRAME left whole, if it ends in no location. */
static inline bool pk_split_loc(struct pk_text *frame, pk_loc *loc)
{
    const char *end = pk_text_end(*frame), *start = end;
    while (start > frame->start && (pk_is_digit(start[-1]) || start[-1] == '.'))
        start--;
    const char *at = start;
    if (start == frame->start || start[-1] != ':' || !pk_scan_loc(&at, end, loc) || at != end)
        return false;
    *frame = pk_text_between(frame->start, start - 1);
    return true;
}

#endif
