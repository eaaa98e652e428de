/* Sixteen bytes of text at once, in the vector registers that every 64-bit processor has. */
#ifndef PK_BASE_BYTE_VECTOR_H
#define PK_BASE_BYTE_VECTOR_H

#include "base/byte_order.h"

enum { PK_VECTOR_BYTES = 16 };

typedef uint8_t pk_byte_vector __attribute__((vector_size(PK_VECTOR_BYTES)));
/* What comparing two of those gives: in each byte, all ones or none. */
typedef int8_t pk_byte_matches __attribute__((vector_size(PK_VECTOR_BYTES)));

PK_INLINE pk_byte_vector pk_load_vector(const char *at)
{
    pk_byte_vector bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* Bit I of the result is set if byte I matches. */
PK_INLINE unsigned pk_match_bits(pk_byte_matches matches)
{
#ifdef __SSE2__
    typedef char chars __attribute__((vector_size(PK_VECTOR_BYTES)));
    return (unsigned)__builtin_ia32_pmovmskb128((chars)matches);
#else
    /* The product has the top bit of every byte in its own top byte. */
    const uint64_t tops = 0x8080808080808080, gather = 0x0002040810204081;
    uint64_t first = pk_load_u64(&matches, PK_LITTLE_ENDIAN) & tops;
    uint64_t second = pk_load_u64((const char *)&matches + sizeof first, PK_LITTLE_ENDIAN) & tops;
    return (unsigned)(first * gather >> 56 | (second * gather >> 56) << 8);
#endif
}

/* The position of the first match among BITS, or else PK_VECTOR_BYTES. */
PK_INLINE unsigned pk_first_match(unsigned bits)
{
    return (unsigned)__builtin_ctz(bits | 1U << PK_VECTOR_BYTES);
}

#endif
