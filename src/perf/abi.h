/*
 * The numbers of perf.data that profkit uses. They are spelt out here because the build machine's
 * kernel headers may be older than a recording, and lack what only the perf tool defines.
 */
#ifndef PK_PERF_ABI_H
#define PK_PERF_ABI_H

#include "base/byte_order.h"
#include "base/text.h"

/* Every record starts with u32 type, u16 misc and u16 size, which counts these eight bytes. */
enum { PK_RECORD_HEADER_BYTES = 8 };

enum pk_record_type {
    PK_RECORD_MMAP = 1,
    PK_RECORD_LOST = 2,
    PK_RECORD_COMM = 3,
    PK_RECORD_EXIT = 4,
    PK_RECORD_FORK = 7,
    PK_RECORD_SAMPLE = 9,
    PK_RECORD_MMAP2 = 10,
    PK_RECORD_LOST_SAMPLES = 13,
    PK_RECORD_ATTR = 64,
    PK_RECORD_TRACING_DATA = 66,
    PK_RECORD_BUILD_ID = 67,
    PK_RECORD_FINISHED_ROUND = 68,
    PK_RECORD_AUXTRACE_INFO = 70,
    PK_RECORD_AUXTRACE = 71,
    PK_RECORD_EVENT_UPDATE = 78,
    PK_RECORD_FEATURE = 80,
    PK_RECORD_COMPRESSED = 81,
    PK_RECORD_COMPRESSED2 = 83,
};

enum {
    PK_MISC_MODE_MASK = 7,
    PK_MISC_KERNEL = 1,
    PK_MISC_GUEST_KERNEL = 4,
    PK_MISC_GUEST_USER = 5,
    PK_MISC_MMAP_DATA = 1 << 13,
    PK_MISC_COMM_EXEC = 1 << 13,
    PK_MISC_FORK_EXEC = 1 << 13, /* made up by perf, for a process that was already running */
    PK_MISC_MMAP_BUILD_ID = 1 << 14,
    PK_MISC_BUILD_ID_SIZE = 1 << 15,
    PK_MISC_LOST_TO_FILTER = 1 << 15,
};

/* sample_type, up to the branch stack. Every other field follows that, and is not read. */
enum {
    PK_SAMPLE_IP = 1 << 0,
    PK_SAMPLE_TID = 1 << 1,
    PK_SAMPLE_TIME = 1 << 2,
    PK_SAMPLE_ADDR = 1 << 3,
    PK_SAMPLE_READ = 1 << 4,
    PK_SAMPLE_CALLCHAIN = 1 << 5,
    PK_SAMPLE_ID = 1 << 6,
    PK_SAMPLE_CPU = 1 << 7,
    PK_SAMPLE_PERIOD = 1 << 8,
    PK_SAMPLE_STREAM_ID = 1 << 9,
    PK_SAMPLE_RAW = 1 << 10,
    PK_SAMPLE_BRANCH_STACK = 1 << 11,
    PK_SAMPLE_IDENTIFIER = 1 << 16,
};

/* read_format */
enum {
    PK_READ_TIME_ENABLED = 1 << 0,
    PK_READ_TIME_RUNNING = 1 << 1,
    PK_READ_ID = 1 << 2,
    PK_READ_GROUP = 1 << 3,
    PK_READ_LOST = 1 << 4,
};

/* branch_sample_type */
enum {
    PK_BRANCHES_ANY = 1 << 3,
    /* any_call, any_ret, ind_call, cond, call_stack, ind_jmp and call */
    PK_BRANCHES_SOME = 7 << 4 | 15 << 10,
    PK_BRANCHES_CALL_STACK = 1 << 11,
    PK_BRANCHES_TYPE_SAVE = 1 << 16,
    PK_BRANCHES_HW_INDEX = 1 << 17,
    PK_BRANCHES_COUNTERS = 1 << 19,
};

enum pk_header_feature {
    PK_FEATURE_BUILD_ID = 2,
    PK_FEATURE_ARCH = 6,
    PK_FEATURE_EVENT_DESC = 12,
    PK_FEATURE_DIR_FORMAT = 24,
};

/* Records are not always aligned. */
PK_INLINE uint64_t pk_load64(const uint8_t *at)
{
    return pk_load_u64(at, PK_LITTLE_ENDIAN);
}

PK_INLINE uint32_t pk_load32(const uint8_t *at)
{
    return pk_load_u32(at, PK_LITTLE_ENDIAN);
}

PK_INLINE uint32_t pk_record_type(const uint8_t *record)
{
    return pk_load32(record);
}

PK_INLINE uint32_t pk_record_misc(const uint8_t *record)
{
    return pk_load32(record + 4) & 0xffff;
}

PK_INLINE size_t pk_record_size(const uint8_t *record)
{
    return pk_load32(record + 4) >> 16;
}

/* The string in SIZE bytes that are padded with NULs. */
static inline struct pk_text pk_padded_text(const uint8_t *at, size_t size)
{
    return (struct pk_text){(const char *)at, strnlen((const char *)at, size)};
}

#endif
