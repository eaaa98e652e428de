/*
 * The binaries that one reading of a recording serves, and one space of addresses for them all.
 *
 * The readers translate each run-time address once, to a *joint* address. With one binary, that is
 * the link-time address itself. With several, link-time addresses overlap, so a joint address is
 *
 *     binary (16 bits) | segment (8 bits) | offset in the segment (40 bits)
 *
 * and dispatch.h turns it into a link-time one for each binary that a sample touches.
 */
#ifndef PK_PERF_BINARIES_H
#define PK_PERF_BINARIES_H

#include "address/profiled_binary.h"
#include "address/sample.h"
#include "base/index.h"

PK_ID_TYPE(pk_binary_id);

enum { PK_OFFSET_BITS = 40, PK_SEGMENT_BITS = 8, PK_MAX_BINARIES = 0xffff };

struct pk_binaries {
    const struct pk_profiled_binary *items;
    size_t count; /* 0 to gather only the stats */
};

/* The joint address at which a segment of a binary starts. */
static inline uint64_t pk_segment_origin(struct pk_binaries binaries, pk_binary_id binary,
                                         size_t segment)
{
    if (binaries.count == 1)
        return binaries.items->segments[segment].address;
    return ((uint64_t)binary << PK_SEGMENT_BITS | segment) << PK_OFFSET_BITS;
}

/* The joint address for a link-time ADDRESS of BINARY; PK_EXTERNAL if that is not in its code. */
static inline uint64_t pk_joint_address(struct pk_binaries binaries, pk_binary_id binary,
                                        uint64_t address)
{
    const struct pk_profiled_binary *profiled = &binaries.items[binary];
    for (size_t i = 0; i < profiled->segment_count; i++)
        if (address - profiled->segments[i].address < profiled->segments[i].size)
            return pk_segment_origin(binaries, binary, i) + address - profiled->segments[i].address;
    return PK_EXTERNAL;
}

/* These two are for several binaries. An address that is not internal gives PK_MAX_BINARIES. */
static inline pk_binary_id pk_binary_of(uint64_t joint)
{
    return (pk_binary_id)(joint >> (PK_OFFSET_BITS + PK_SEGMENT_BITS));
}

/* The address as BINARY sees it. */
static inline uint64_t pk_link_address(struct pk_binaries binaries, pk_binary_id binary,
                                       uint64_t joint)
{
    if (pk_binary_of(joint) != binary)
        return PK_MAX(joint, PK_EXTERNAL);
    return binaries.items[binary].segments[(uint8_t)(joint >> PK_OFFSET_BITS)].address +
           (joint & (((uint64_t)1 << PK_OFFSET_BITS) - 1));
}

#endif
