/* Writes small perf.data files in memory. Constants are the kernel's, not profkit's copies. */
#ifndef PK_TESTS_PERF_DATA_WRITER_H
#define PK_TESTS_PERF_DATA_WRITER_H

#include <linux/perf_event.h>

#include "base/buffer.h"

enum { RECORD_ATTR = 64, RECORD_BUILD_ID = 67, RECORD_ROUND = 68, WRITTEN_ATTR_BYTES = 256 };
enum { BASIC_FIELDS = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME };

/* Words in a record, as an array and its size. */
#define WORDS(...) (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__})

static inline uint64_t pair(uint32_t low, uint32_t high)
{
    return (uint64_t)high << 32 | low;
}

static inline void put_words(struct pk_buffer *out, const uint64_t *words, size_t bytes)
{
    for (size_t i = 0; i < bytes / 8; i++)
        pk_put_u64(out, words[i]);
}

static inline void put_header(struct pk_buffer *out, uint32_t type, uint32_t misc, size_t body)
{
    pk_put_u32(out, type);
    pk_put_u32(out, (uint32_t)(body + 8) << 16 | misc);
}

static inline void put_record(struct pk_buffer *out, uint32_t type, uint32_t misc,
                              const uint64_t *words, size_t bytes)
{
    put_header(out, type, misc, bytes);
    put_words(out, words, bytes);
}

static inline void put_path(struct pk_buffer *out, const char *path)
{
    pk_put_string(out, path);
    pk_put_repeated(out, 0, 32 - strlen(path));
}

/* Larger than any kernel's so far, with sample_id_all set. */
static inline void put_attr(struct pk_buffer *out, uint64_t config, uint64_t fields,
                            uint64_t read_format, uint64_t branches)
{
    put_words(out, WORDS(pair(PERF_TYPE_HARDWARE, WRITTEN_ATTR_BYTES), config, 1, fields,
                         read_format, 1 << 18, 0, 0, 0, branches));
    pk_put_repeated(out, 0, WRITTEN_ATTR_BYTES - 80);
}

/* The event's id is 100 more than its CONFIG. */
static inline void put_event(struct pk_buffer *out, uint64_t config, uint64_t fields,
                             uint64_t read_format, uint64_t branches)
{
    if (!out->size) {
        pk_put_string(out, "PERFILE2");
        pk_put_u64(out, 16);
    }
    put_header(out, RECORD_ATTR, 0, WRITTEN_ATTR_BYTES + 8);
    put_attr(out, config, fields, read_format, branches);
    pk_put_u64(out, 100 + config);
}

/* The rest are for events with BASIC_FIELDS alone. */
static inline void put_mmap(struct pk_buffer *out, uint64_t time, uint32_t pid, uint64_t start,
                            uint64_t size, uint64_t offset, const char *path)
{
    put_header(out, PERF_RECORD_MMAP, pid == UINT32_MAX ? 1 : 2, 32 + 32 + 16);
    put_words(out, WORDS(pair(pid, pid), start, size, offset));
    put_path(out, path);
    put_words(out, WORDS(pair(pid, pid), time));
}

static inline void put_sample(struct pk_buffer *out, uint64_t time, uint32_t pid, uint64_t ip)
{
    put_record(out, PERF_RECORD_SAMPLE, 2, WORDS(ip, pair(pid, pid + 1000), time));
}

static inline void put_build_id(struct pk_buffer *out, const char *path, uint32_t id)
{
    put_header(out, RECORD_BUILD_ID, 2, 4 + 24 + 32);
    pk_put_u32(out, UINT32_MAX);
    put_words(out, WORDS(__builtin_bswap32(id), 0, 0));
    put_path(out, path);
}

/* A file of one such event, whose one feature is BUILD_IDS. */
static inline void put_file(struct pk_buffer *out, struct pk_text records, struct pk_text build_ids)
{
    enum { ATTRS = 104, STRIDE = WRITTEN_ATTR_BYTES + 16, DATA = ATTRS + STRIDE };
    pk_put_string(out, "PERFILE2");
    put_words(out,
              WORDS(ATTRS, STRIDE, ATTRS, STRIDE, DATA, records.length, 0, 0, 1 << 2, 0, 0, 0));
    put_attr(out, 0, BASIC_FIELDS, 0, 0);
    put_words(out, WORDS(0, 0));
    pk_put_text(out, records);
    put_words(out, WORDS(DATA + records.length + 16, build_ids.length));
    pk_put_text(out, build_ids);
}

#endif
