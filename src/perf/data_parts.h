/*
 * The files of one recording, read as one series of records. As a rule there is one. But
 * "perf record --threads" writes a folder: the header is in "data", and each buffer's records are
 * in "data.0", "data.1" and so on. Those are merged by time.
 */
#ifndef PK_PERF_DATA_PARTS_H
#define PK_PERF_DATA_PARTS_H

#include "perf/attrs.h"
#include "perf/data_stream.h"

struct pk_data_part {
    struct pk_data_stream stream;
    char *path;          /* NULL for the first part, whose input is the caller's */
    const uint8_t *next; /* read ahead; NULL at the end */
    uint64_t next_time;
};

/* Starts zeroed, and must not move. */
struct pk_data_parts {
    struct pk_block_pool pool;
    PK_VECTOR(struct pk_data_part) list;
    size_t current; /* gave the last record */
    bool is_started;
};

/* Adds the part whose records lie in INPUT from START to END. */
PK_MUST_USE struct pk_error *pk_data_parts_add(struct pk_data_parts *parts, struct pk_input *input,
                                               uint64_t start, uint64_t end);
/* Adds the numbered files beside the first part. */
PK_MUST_USE struct pk_error *pk_data_parts_add_numbered(struct pk_data_parts *parts);
void pk_data_parts_fini(struct pk_data_parts *parts);

PK_MUST_USE struct pk_error *pk_data_parts_merge_next(struct pk_data_parts *parts,
                                                      const struct pk_attrs *attrs,
                                                      const uint8_t **record);

/* As pk_data_stream_next. */
static inline struct pk_error *pk_data_parts_next(struct pk_data_parts *parts,
                                                  const struct pk_attrs *attrs,
                                                  const uint8_t **record)
{
    return parts->list.count == 1 ? pk_data_stream_next(&parts->list.items->stream, record)
                                  : pk_data_parts_merge_next(parts, attrs, record);
}

/* The stream that the last record came from. */
static inline struct pk_data_stream *pk_current_stream(struct pk_data_parts *parts)
{
    return &parts->list.items[parts->current].stream;
}

#endif
