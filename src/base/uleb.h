/*
 * Unsigned LEB128 numbers, four bytes at a time. The length of a count is too erratic for a branch,
 * so up to that size these functions have none. In return they touch bytes past the number.
 */
#ifndef PK_BASE_ULEB_H
#define PK_BASE_ULEB_H

#include "base/buffer.h"
#include "base/byte_order.h"

enum { PK_ULEB_PADDING = 3, PK_ULEB_WORD_BITS = 28 };

#define PK_ULEB_MORE_BITS 0x80808080U

/* Reads the number at *AT and moves past it. False, without moving, if it has more than 4 bytes. */
PK_INLINE bool pk_scan_uleb_word(const uint8_t **at, uint64_t *value)
{
    uint32_t word = pk_load_u32(*at, PK_LITTLE_ENDIAN), ends = ~word & PK_ULEB_MORE_BITS;
    if (PK_UNLIKELY(!ends))
        return false;
    *at += (unsigned)__builtin_ctz(ends) / 8 + 1;
    word &= ends ^ (ends - 1);
    word = (word & 0x007f007f) | (word & 0x7f007f00) >> 1;
    *value = (word & 0x3fff) | word >> 16 << 14;
    return true;
}

/* Reads a number that is known to be well formed. */
PK_INLINE uint64_t pk_take_uleb(const uint8_t **at)
{
    uint64_t value = 0;
    if (PK_LIKELY(pk_scan_uleb_word(at, &value)))
        return value;
    for (unsigned shift = 0;; shift += 7) {
        value |= (uint64_t)(**at & 0x7f) << shift;
        if (*(*at)++ < 0x80)
            return value;
    }
}

/* The same for a number that is usually below 128. */
PK_INLINE uint64_t pk_take_small_uleb(const uint8_t **at)
{
    return PK_LIKELY(**at < 0x80) ? *(*at)++ : pk_take_uleb(at);
}

/* Like pk_encode_uleb, which suits small numbers better. */
PK_INLINE char *pk_encode_uleb_word(char *at, uint64_t value)
{
    if (PK_UNLIKELY(value >> PK_ULEB_WORD_BITS))
        return pk_encode_uleb(at, value);
    uint32_t word = (uint32_t)value;
    word += (word & 0x0fffc000) * 3;
    word += word & 0x3f803f80;
    unsigned last_bit = 31 ^ (unsigned)__builtin_clz(word | 1);
    word = htole32(word | (PK_ULEB_MORE_BITS & ((1U << last_bit) - 1)));
    memcpy(at, &word, sizeof word);
    return at + last_bit / 8 + 1;
}

/* The same for a number that is usually below 128. */
PK_INLINE char *pk_encode_small_uleb(char *at, uint64_t value)
{
    *at = (char)value;
    return PK_LIKELY(value < 0x80) ? at + 1 : pk_encode_uleb_word(at, value);
}

#endif
