/*
 * GCC's AutoFDO format. Fields are u32, and counts u64. A location is offset << 16 | discriminator.
 *
 *     header    magic, version, 0
 *     summary   [v3: tag, u64 x 6, n x (cutoff, u64 minCount, u64 lines)]
 *     names     tag, length, [v3: n, n x path of a source file], n, n x (string, [v3: file index])
 *     functions tag, length, n, n x (u64 head, [v3: u64 timestamp], instance)
 *     instance  nameIndex, lines, inlinees,
 *               lines x (location, m, u64 count, m x (7, u64 nameIndex, u64 count)),
 *               inlinees x (location, instance)
 *
 * A string's length counts padded words up to version 1 and in LLVM's variant, and then bytes.
 */
#ifndef PK_SAMPLEPROF_FORMATS_GCOV_H
#define PK_SAMPLEPROF_FORMATS_GCOV_H

#include "sampleprof/formats/codecs.h"

#define PK_GCOV_MAGIC 0x67636461U
#define PK_GCOV_TAG_SUMMARY 0xa8000000U
#define PK_GCOV_TAG_NAMES 0xaa000000U
#define PK_GCOV_TAG_FUNCTIONS 0xac000000U
#define PK_GCOV_TAG_MODULES 0xae000000U
#define PK_GCOV_TAG_WORKING_SET 0xaf000000U

#define PK_GCOV_NO_FILE UINT32_MAX

enum { PK_GCOV_CALL_HISTOGRAM = 7, PK_GCOV_WORD = 4 };

static inline bool pk_gcov_pads_strings(uint32_t version)
{
    return version == 1 || version == PK_GCOV_LLVM;
}

#endif
