/* Integers of a fixed width at any address, in either byte order. */
#ifndef PK_BASE_BYTE_ORDER_H
#define PK_BASE_BYTE_ORDER_H

#include <endian.h>
#include <string.h>

#include "base/compiler.h"

enum pk_byte_order { PK_LITTLE_ENDIAN, PK_BIG_ENDIAN };
#define PK_HOST_ORDER (BYTE_ORDER == BIG_ENDIAN ? PK_BIG_ENDIAN : PK_LITTLE_ENDIAN)

PK_INLINE uint16_t pk_load_u16(const void *at, enum pk_byte_order order)
{
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return order == PK_BIG_ENDIAN ? be16toh(value) : le16toh(value);
}

PK_INLINE uint32_t pk_load_u32(const void *at, enum pk_byte_order order)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return order == PK_BIG_ENDIAN ? be32toh(value) : le32toh(value);
}

PK_INLINE uint64_t pk_load_u64(const void *at, enum pk_byte_order order)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return order == PK_BIG_ENDIAN ? be64toh(value) : le64toh(value);
}

/* Writes little-endian into reserved room, and returns the end of what it wrote. */
PK_INLINE char *pk_encode_u64(char *at, uint64_t value)
{
    value = htole64(value);
    memcpy(at, &value, sizeof value);
    return at + sizeof value;
}

/* The bytes that follow SIZE bytes up to a multiple of 8. */
static inline size_t pk_padding(uint64_t size)
{
    return (size_t)(-size % 8);
}

#endif
