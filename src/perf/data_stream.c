#include "perf/data_stream.h"

#include <zstd.h>

#include "perf/abi.h"

enum { MAX_RECORD_BYTES = 1 << 16 };

struct pk_error *pk_data_stream_blame(const struct pk_data_stream *stream, struct pk_error *error)
{
    return pk_error_at(error, "%s: record at offset %#" PRIx64, stream->input->path,
                       stream->record_offset);
}

static size_t untaken(const struct pk_block_cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

/* Makes sure that the record which starts at cursor->at can fit, and returns the room left. */
static size_t make_room(struct pk_data_stream *stream, struct pk_block_cursor *cursor)
{
    if (!cursor->block || cursor->block + PK_BLOCK_BYTES - cursor->at < MAX_RECORD_BYTES) {
        struct pk_block_pool *pool = stream->pool;
        uint8_t *block = pool->spare.count ? pool->spare.items[--pool->spare.count]
                                           : pk_alloc(PK_BLOCK_BYTES, 1);
        size_t carried = untaken(cursor);
        if (cursor->block) {
            memcpy(block, cursor->at, carried);
            *pk_vector_add(&pool->spent) =
                (struct pk_spent_block){cursor->block, pool->latest_time};
        }
        *cursor = (struct pk_block_cursor){block, block, block + carried};
    }
    return (size_t)(cursor->block + PK_BLOCK_BYTES - cursor->end);
}

/* Sets *RECORD to NULL if CURSOR does not hold all of the next one. */
PK_INLINE struct pk_error *take(struct pk_data_stream *stream, struct pk_block_cursor *cursor,
                                const uint8_t **record)
{
    *record = NULL;
    if (untaken(cursor) < PK_RECORD_HEADER_BYTES)
        return NULL;
    size_t size = pk_record_size(cursor->at);
    if (PK_UNLIKELY(size < PK_RECORD_HEADER_BYTES))
        return pk_data_stream_blame(stream, pk_fail("damaged: it claims to have %zu bytes", size));
    if (size <= untaken(cursor)) {
        *record = cursor->at;
        cursor->at += size;
    }
    return NULL;
}

/* Sets *GOT to 0 at the end of the records. */
static struct pk_error *read_more(struct pk_data_stream *stream, size_t *got)
{
    struct pk_block_cursor *cursor = &stream->plain;
    size_t room = make_room(stream, cursor);
    uint64_t left = stream->limit - stream->offset - untaken(cursor);
    PK_TRY(pk_input_read(stream->input, cursor->end, (size_t)PK_MIN(room, left), got));
    cursor->end += *got;
    return NULL;
}

/* All compressed records together are one zstd stream, and a record may straddle two of them. */
static struct pk_error *unpack_more(struct pk_data_stream *stream)
{
    if (!stream->zstd && !(stream->zstd = ZSTD_createDCtx()))
        pk_out_of_memory();
    size_t room = make_room(stream, &stream->unpacked);
    ZSTD_inBuffer in = {stream->packed.start, stream->packed.length, 0};
    ZSTD_outBuffer out = {stream->unpacked.end, room, 0};
    size_t result = ZSTD_decompressStream(stream->zstd, &out, &in);
    if (ZSTD_isError(result))
        return pk_fail("damaged compressed data: %s", ZSTD_getErrorName(result));
    stream->unpacked.end += out.pos;
    stream->packed = pk_text_between(stream->packed.start + in.pos, pk_text_end(stream->packed));
    stream->is_unpacking = stream->packed.length || out.pos == room;
    return NULL;
}

/* COMPRESSED2 is padded to whole words, so it starts with the size of its data. */
static struct pk_error *start_unpacking(struct pk_data_stream *stream, const uint8_t *record)
{
    const uint8_t *data = record + PK_RECORD_HEADER_BYTES;
    size_t size = pk_record_size(record) - PK_RECORD_HEADER_BYTES;
    if (pk_record_type(record) == PK_RECORD_COMPRESSED2) {
        if (size < 8 || pk_load64(data) > size - 8)
            return pk_fail("damaged: its compressed data does not fit in it");
        size = (size_t)pk_load64(data);
        data += 8;
    }
    stream->packed = (struct pk_text){(const char *)data, size};
    stream->is_unpacking = true;
    return NULL;
}

static struct pk_error *next_plain(struct pk_data_stream *stream, const uint8_t **record)
{
    stream->record_offset = stream->offset;
    for (size_t got = 1; got;) {
        PK_TRY(take(stream, &stream->plain, record));
        if (*record) {
            stream->offset += pk_record_size(*record);
            return NULL;
        }
        PK_TRY(read_more(stream, &got));
    }
    stream->is_cut_short |= untaken(&stream->plain) || untaken(&stream->unpacked) ||
                            (stream->limit != UINT64_MAX && stream->offset < stream->limit);
    return NULL;
}

struct pk_error *pk_data_stream_next(struct pk_data_stream *stream, const uint8_t **record)
{
    for (;;) {
        PK_TRY(take(stream, &stream->unpacked, record));
        if (*record)
            return NULL;
        if (stream->is_unpacking) {
            PK_TRY(pk_data_stream_blame(stream, unpack_more(stream)));
            continue;
        }
        PK_TRY(next_plain(stream, record));
        uint32_t type = *record ? pk_record_type(*record) : 0;
        if (type != PK_RECORD_COMPRESSED && type != PK_RECORD_COMPRESSED2)
            return NULL;
        PK_TRY(pk_data_stream_blame(stream, start_unpacking(stream, *record)));
    }
}

struct pk_error *pk_data_stream_skip(struct pk_data_stream *stream, uint64_t bytes)
{
    if (stream->is_unpacking)
        return pk_data_stream_blame(stream, pk_fail("damaged: a trace inside compressed data"));
    struct pk_block_cursor *cursor = &stream->plain;
    size_t held = (size_t)PK_MIN(bytes, untaken(cursor));
    if (held)
        cursor->at += held;
    stream->offset += held;
    for (bytes -= held; bytes;) {
        uint8_t discarded[1 << 14];
        size_t got, wanted = (size_t)PK_MIN(PK_MIN(bytes, stream->limit - stream->offset),
                                            sizeof discarded);
        PK_TRY(pk_input_read(stream->input, discarded, wanted, &got));
        stream->offset += got;
        stream->is_cut_short |= !got;
        bytes = got ? bytes - got : 0;
    }
    return NULL;
}

void pk_block_pool_recycle(struct pk_block_pool *pool, size_t count)
{
    if (!count)
        return;
    for (size_t i = 0; i < count; i++)
        *pk_vector_add(&pool->spare) = pool->spent.items[i].block;
    pool->spent.count -= count;
    memmove(pool->spent.items, pool->spent.items + count,
            pool->spent.count * sizeof *pool->spent.items);
}

void pk_block_pool_fini(struct pk_block_pool *pool)
{
    pk_block_pool_recycle(pool, pool->spent.count);
    for (size_t i = 0; i < pool->spare.count; i++)
        free(pool->spare.items[i]);
    pk_vector_fini(&pool->spare);
    pk_vector_fini(&pool->spent);
}

void pk_data_stream_fini(struct pk_data_stream *stream)
{
    free(stream->plain.block);
    free(stream->unpacked.block);
    ZSTD_freeDCtx(stream->zstd);
}
