#include "base/compressor.h"

#include <bzlib.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

#include "base/descriptor.h"
#include "base/memory.h"
#include "base/parallel.h"

enum { STREAM_BYTES = 4 << 20 };

/* gzip looks back only 32 KiB, so smaller streams cost it nothing, and share out better. */
static size_t stream_bytes(const struct pk_compressor *compressor)
{
    return compressor->compression == PK_GZIP ? STREAM_BYTES / 8 : STREAM_BYTES;
}

/* The usual tools' defaults, but for gzip, where a higher level costs much and gains little. */
enum { GZIP_LEVEL = 4, BZIP2_LEVEL = 9 };

/* Each gets ROOM that is enough, and returns the size of its stream, or 0 for want of memory. */

static size_t compress_gzip(struct pk_text plain, char *into, size_t room)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(GZIP_LEVEL);
    size_t size = compressor
                      ? libdeflate_gzip_compress(compressor, plain.start, plain.length, into, room)
                      : 0;
    libdeflate_free_compressor(compressor);
    return size;
}

static size_t compress_bzip2(struct pk_text plain, char *into, size_t room)
{
    unsigned size = (unsigned)room;
    int result = BZ2_bzBuffToBuffCompress(into, &size, (char *)plain.start, (unsigned)plain.length,
                                          BZIP2_LEVEL, 0, 0);
    return result == BZ_OK ? size : 0;
}

static size_t compress_xz(struct pk_text plain, char *into, size_t room)
{
    size_t size = 0;
    lzma_ret result = lzma_easy_buffer_encode(LZMA_PRESET_DEFAULT, LZMA_CHECK_CRC64, NULL,
                                              (const uint8_t *)plain.start, plain.length,
                                              (uint8_t *)into, &size, room);
    return result == LZMA_OK ? size : 0;
}

static size_t compress_zstd(struct pk_text plain, char *into, size_t room)
{
    ZSTD_CCtx *compressor = ZSTD_createCCtx();
    if (!compressor)
        return 0;
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1);
    size_t size = ZSTD_compress2(compressor, into, room, plain.start, plain.length);
    ZSTD_freeCCtx(compressor);
    return ZSTD_isError(size) ? 0 : size;
}

static size_t (*const LIBRARIES[PK_COMPRESSIONS])(struct pk_text plain, char *into, size_t room) = {
    [PK_GZIP] = compress_gzip,
    [PK_BZIP2] = compress_bzip2,
    [PK_XZ] = compress_xz,
    [PK_ZSTD] = compress_zstd,
};

struct streams {
    const struct pk_compressor *compressor;
    struct pk_buffer *buffers;
};

static void compress_stream(void *context, size_t index, unsigned worker PK_UNUSED)
{
    const struct streams *streams = context;
    struct pk_text all = pk_buffer_text(&streams->compressor->pending);
    size_t most = stream_bytes(streams->compressor), start = index * most;
    struct pk_text plain = {all.start + start, PK_MIN(all.length - start, most)};
    /* At worst bzip2 adds one percent and 600 bytes, and the others less. */
    size_t room = plain.length + plain.length / 64 + 1024;
    struct pk_buffer *out = &streams->buffers[index];
    out->size =
        LIBRARIES[streams->compressor->compression](plain, pk_buffer_reserve(out, room), room);
    if (!out->size)
        pk_out_of_memory();
}

/* Even an empty file needs a stream. */
int pk_compressor_finish(struct pk_compressor *compressor, int fd)
{
    size_t count = (PK_MAX(compressor->pending.size, 1) - 1) / stream_bytes(compressor) + 1;
    struct streams streams = {compressor, pk_alloc_zeroed(count, sizeof *streams.buffers)};
    pk_parallel_each(compressor->threads, count, compress_stream, &streams);
    int failure = 0;
    for (struct pk_buffer *stream = streams.buffers; stream < streams.buffers + count; stream++) {
        if (!failure)
            failure = pk_write_all(fd, stream->data, stream->size);
        pk_buffer_fini(stream);
    }
    free(streams.buffers);
    compressor->pending.size = 0;
    return failure;
}

int pk_compressor_write(struct pk_compressor *compressor, int fd, const char *bytes, size_t size)
{
    size_t enough = (size_t)compressor->threads * STREAM_BYTES;
    int failure = 0;
    for (size_t taken; size && !failure; bytes += taken, size -= taken) {
        if (compressor->pending.size == enough)
            failure = pk_compressor_finish(compressor, fd);
        taken = PK_MIN(size, enough - compressor->pending.size);
        pk_put_bytes(&compressor->pending, bytes, taken);
    }
    return failure;
}
