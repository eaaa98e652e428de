/*
 * What LLVM packs into a DWARF discriminator. A plain one is a series of fields, lowest first: the
 * base discriminator, then the number of times the code was duplicated. A field is a single 1 bit
 * for zero; else a 0 bit, the value's low five bits, and a flag that says seven more follow.
 */
#ifndef PK_OBJECT_DISCRIMINATORS_H
#define PK_OBJECT_DISCRIMINATORS_H

#include "base/compiler.h"

static inline uint32_t pk_discriminator_field(uint32_t bits)
{
    if (bits & 1)
        return 0;
    uint32_t low = bits >> 1 & 0x1f, high = bits >> 7 & 0x7f;
    return bits & 0x40 ? high << 5 | low : low;
}

/* In a build with pseudo probes, a call's discriminator describes its probe instead. */
static inline bool pk_is_probe_discriminator(uint32_t encoded)
{
    return (encoded & 7) == 7 && encoded >> 3;
}

/* The id of the call probe that such a discriminator describes. */
static inline uint32_t pk_probe_in_discriminator(uint32_t encoded)
{
    return encoded >> 3 & (encoded >> 28 & 1 ? 0x1fff : 0xffff);
}

/* The discriminator that a profile holds, unless the binary has flow-sensitive ones. */
static inline uint32_t pk_base_discriminator(uint32_t encoded)
{
    if (pk_is_probe_discriminator(encoded)) {
        /* With bit 28, the probe's id is 13 bits and three bits of base discriminator follow. */
        return encoded >> 28 & 1 ? encoded >> 16 & 7 : encoded >> 3 & 0xffff;
    }
    return pk_discriminator_field(encoded);
}

/* How many executions in the source one execution of unrolled or vectorised code stands for. */
static inline uint32_t pk_duplication_factor(uint32_t encoded)
{
    unsigned base_bits = encoded & 1 ? 1 : encoded & 0x40 ? 14 : 7;
    uint32_t factor = pk_discriminator_field(encoded >> base_bits);
    return factor ? factor : 1;
}

#endif
