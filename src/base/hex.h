/* Hexadecimal numbers in text. */
#ifndef PK_BASE_HEX_H
#define PK_BASE_HEX_H

#include "base/byte_vector.h"
#include "base/text.h"

/* One more than each hexadecimal digit's value; 0 for any other byte. */
extern const uint8_t pk_hex_digits[256];

/* Reads BYTES as 16 digits, a space as 0. Sets bit I of *OTHERS if byte I is not a digit. */
PK_INLINE uint64_t pk_hex_vector(pk_byte_vector bytes, unsigned *others)
{
    typedef uint16_t pairs __attribute__((vector_size(PK_VECTOR_BYTES)));
    typedef uint8_t half __attribute__((vector_size(PK_VECTOR_BYTES / 2)));
    pk_byte_matches is_letter = (bytes | 0x20) - 'a' <= 5;
    *others = ~pk_match_bits(is_letter | (bytes - '0' <= 9));
    pairs values = (pairs)((bytes + ((pk_byte_vector)is_letter & 9)) & 15);
    values = PK_HOST_ORDER == PK_LITTLE_ENDIAN ? values << 4 | values >> 8 : values | values >> 4;
    half packed = __builtin_convertvector(values, half);
    return pk_load_u64(&packed, PK_BIG_ENDIAN);
}

/* Like pk_scan_decimal. No 0x is expected. */
PK_INLINE bool pk_scan_hex(const char **at, const char *end, uint64_t *value)
{
    const char *next = *at;
    uint64_t sum = 0;
    if (end - next >= PK_HEX_DIGITS) {
        unsigned others;
        sum = pk_hex_vector(pk_load_vector(next), &others);
        unsigned count = pk_first_match(others);
        if (PK_UNLIKELY(count == 0))
            return false;
        next += count;
        if (PK_LIKELY(count < PK_HEX_DIGITS)) {
            *at = next;
            *value = sum >> 4 * (PK_HEX_DIGITS - count);
            return true;
        }
    }
    for (unsigned digit; next < end && (digit = pk_hex_digits[(unsigned char)*next]); next++)
        sum = sum << 4 | (digit - 1);
    if (next == *at || next - *at > PK_HEX_DIGITS)
        return false;
    *at = next;
    *value = sum;
    return true;
}

/* The same, with or without 0x. */
PK_INLINE bool pk_scan_address(const char **at, const char *end, uint64_t *value)
{
    if (end - *at >= 2 && memcmp(*at, "0x", 2) == 0)
        *at += 2;
    return pk_scan_hex(at, end, value);
}

/* Whether all of TEXT is one hexadecimal number. */
PK_INLINE bool pk_text_to_hex(struct pk_text text, uint64_t *value)
{
    const char *at = text.start;
    return pk_scan_hex(&at, pk_text_end(text), value) && at == pk_text_end(text);
}

/* Reads the pairs of digits that TEXT starts with, as at most ROOM bytes. Returns how many. */
static inline size_t pk_hex_to_bytes(struct pk_text text, uint8_t *bytes, size_t room)
{
    size_t count = 0;
    for (uint64_t byte; count < PK_MIN(room, text.length / 2) &&
                        pk_text_to_hex((struct pk_text){text.start + 2 * count, 2}, &byte);)
        bytes[count++] = (uint8_t)byte;
    return count;
}

/* Whether the PK_HEX_DIGITS bytes at AT are one number after any spaces. */
PK_INLINE bool pk_padded_to_hex(const char *at, uint64_t *value)
{
    pk_byte_vector bytes = pk_load_vector(at);
    unsigned others, spaces = pk_first_match(~pk_match_bits(bytes == ' '));
    *value = pk_hex_vector(bytes, &others);
    return spaces < PK_HEX_DIGITS && pk_first_match(others >> spaces << spaces) == PK_HEX_DIGITS;
}

#endif
