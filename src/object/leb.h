#ifndef PK_OBJECT_LEB_H
#define PK_OBJECT_LEB_H

#include "base/cursor.h"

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

#endif
