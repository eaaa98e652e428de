/*
 * LLVM's extensible binary format: magic, version, u64 n, n x (u64 type, flags, offset, size), and
 * the sections. A compressed section is U size, U compressed size, and a zlib stream.
 */
#ifndef PK_SAMPLEPROF_FORMATS_EXTBINARY_H
#define PK_SAMPLEPROF_FORMATS_EXTBINARY_H

#include "base/compiler.h"

enum pk_section_type {
    PK_SECTION_SUMMARY = 1,
    PK_SECTION_NAMES = 2,
    PK_SECTION_SYMBOLS = 3,
    PK_SECTION_OFFSETS = 4,
    PK_SECTION_METADATA = 5,
    PK_SECTION_CONTEXTS = 6,
    PK_SECTION_BODIES = 32,
};

/* Of any section. */
enum { PK_SECTION_COMPRESSED = 1, PK_SECTION_FLAT = 2 };

/* The upper half of the flags depends on the section's type. */
#define PK_TYPE_FLAG(bit) (UINT64_C(1) << (32 + (bit)))
#define PK_SUMMARY_PARTIAL PK_TYPE_FLAG(0)
#define PK_SUMMARY_CONTEXTS PK_TYPE_FLAG(1)
#define PK_SUMMARY_FS PK_TYPE_FLAG(2)
#define PK_SUMMARY_PREINLINED PK_TYPE_FLAG(4)
#define PK_SUMMARY_VTABLES PK_TYPE_FLAG(5)
#define PK_NAMES_MD5 PK_TYPE_FLAG(0)
#define PK_NAMES_FIXED_LENGTH PK_TYPE_FLAG(1)
#define PK_NAMES_UNIQ PK_TYPE_FLAG(2)
#define PK_OFFSETS_ORDERED PK_TYPE_FLAG(0)
#define PK_METADATA_PROBES PK_TYPE_FLAG(0)
#define PK_METADATA_ATTRIBUTES PK_TYPE_FLAG(1)

/* Variants that are newer than LLVM 23. */
#define PK_NAMES_EYTZINGER PK_TYPE_FLAG(3)
#define PK_OFFSETS_EYTZINGER PK_TYPE_FLAG(1)
#define PK_SYMBOLS_MD5 PK_TYPE_FLAG(0)

enum { PK_SECTION_ROW_BYTES = 32 };

#endif
