/*
 * The records of perf.data one after another, with compressed ones unpacked in their place. A
 * record stays where it was read until its block is recycled, so it can wait its turn uncopied.
 */
#ifndef PK_PERF_DATA_STREAM_H
#define PK_PERF_DATA_STREAM_H

#include "base/input.h"
#include "base/vector.h"

enum { PK_BLOCK_BYTES = 256 << 10 };

/* The part of a block that is filled and not yet taken. */
struct pk_block_cursor {
    uint8_t *block, *at, *end;
};

struct pk_spent_block {
    uint8_t *block;
    uint64_t time; /* no record in it is later */
};

/* The blocks of all the streams of one recording. Starts zeroed. */
struct pk_block_pool {
    uint64_t latest_time;                   /* of all records so far; the caller keeps it */
    PK_VECTOR(struct pk_spent_block) spent; /* oldest first */
    PK_VECTOR(uint8_t *) spare;
};

/* Gives up the oldest COUNT spent blocks. */
void pk_block_pool_recycle(struct pk_block_pool *pool, size_t count);
void pk_block_pool_fini(struct pk_block_pool *pool);

/* Starts zeroed but for the first three fields. */
struct pk_data_stream {
    struct pk_input *input;
    struct pk_block_pool *pool;
    uint64_t limit; /* where the records end; UINT64_MAX for the end of the input */

    uint64_t offset;        /* in the file, of the next byte to take */
    uint64_t record_offset; /* of the last record, or the one that held it */
    bool is_cut_short;

    struct pk_block_cursor plain, unpacked;
    struct ZSTD_DCtx_s *zstd;
    struct pk_text packed; /* what is left of the current compressed record */
    bool is_unpacking;
};

/* Sets *RECORD to the next one, whose size is checked; to NULL at the end. */
PK_MUST_USE struct pk_error *pk_data_stream_next(struct pk_data_stream *stream,
                                                 const uint8_t **record);
/* Passes over bytes that follow a record without being counted in its size. */
PK_MUST_USE struct pk_error *pk_data_stream_skip(struct pk_data_stream *stream, uint64_t bytes);
void pk_data_stream_fini(struct pk_data_stream *stream);

/* Puts the file and the last record's offset before ERROR. */
struct pk_error *pk_data_stream_blame(const struct pk_data_stream *stream, struct pk_error *error);

#endif
