/*
 * The indexed format, which is what compilers read: a hash table on disk. It is little-endian, and
 * [N] marks what came with version N.
 *
 *     file    = header, [4] summary, and another if there are context-sensitive records, buckets,
 *               padding, table, [9] binary ids, [12] vtable names, [10] traces
 *     header  = u64 each: magic, version and flags, 0, 0, offset of the table, [8] of a memory
 *               profile, [9] of the binary ids, [10] of the traces, [12] of the vtable names
 *     bucket  = u16 number of names; for each: u64 hash, u64 length, u64 size of its records,
 *               the name, the records
 *     record  = u64 hash, [2] u64 number of counters, counters, [11] bitmap, [14] uniformity,
 *               [3] value block
 *     table   = u64 number of buckets, u64 number of names, the u64 offset of each bucket or 0
 *     traces  = u64 number, u64 number seen; for each: u64 weight, u64 length, hashes of names
 *
 * Padding is zeros up to a multiple of 8. A bitmap is a u64 size, the bytes and padding, but before
 * version 14 each byte takes a u64. Uniformity is a bitmap that is empty or has a bit for each
 * counter, and whose spare bits are set.
 *
 * The binary ids and the vtable names (lists.h) each follow a u64 with their size.
 */
#ifndef PK_INSTRPROF_FORMATS_INDEXED_H
#define PK_INSTRPROF_FORMATS_INDEXED_H

#include "instrprof/formats/file.h"

#define PK_INDEXED_MAGIC "\xfflprofi\x81"

/* The versions that brought each feature. */
enum {
    PK_INDEXED_COUNTED = 2,
    PK_INDEXED_VALUES = 3,
    PK_INDEXED_SUMMARY = 4, /* the oldest that is written */
    PK_INDEXED_MEMPROF = 8,
    PK_INDEXED_BINARY_IDS = 9,
    PK_INDEXED_PSEUDO_COUNTS = 9, /* only a compiler that reads it is sure to know them */
    PK_INDEXED_TRACES = 10,
    PK_INDEXED_BITMAPS = 11, /* whose bits llvm-cov takes in another order under this version */
    PK_INDEXED_VTABLES = 12,
    PK_INDEXED_SHORT_HASHES = 13, /* the front end clears the top four bits of its hashes */
    PK_INDEXED_UNIFORMITY = 14,
    PK_INDEXED_NEWEST = 14,
};

enum { PK_SUMMARY_FIELDS = 6 };

/* The bytes that each byte of a bitmap takes. */
static inline size_t pk_bitmap_stride(uint32_t version)
{
    return version >= PK_INDEXED_UNIFORMITY ? 1 : sizeof(uint64_t);
}

static inline size_t pk_uniformity_size(size_t counter_count)
{
    return (counter_count + 7) / 8;
}

PK_MUST_USE struct pk_error *pk_read_indexed(const struct pk_instr_reading *reading);

struct pk_indexed_options {
    uint32_t version;                   /* what that cannot hold is left out */
    const struct pk_summary *summaries; /* one for each class of records; NULL to work them out */
    uint32_t summary_flags;             /* which then tell the classes apart */
};

/* PROFILE is settled and has one shape for each name and hash. */
PK_MUST_USE struct pk_error *pk_write_indexed(const struct pk_instr_profile *profile,
                                              struct pk_output *output,
                                              const struct pk_indexed_options *options);

#endif
