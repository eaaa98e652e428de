#include "base/compression.h"

#include <bzlib.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

#include "base/memory.h"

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

static const struct {
    const char *name, *ending;
    size_t (*compress)(struct pk_text plain, char *into, size_t room);
} FORMATS[PK_COMPRESSIONS] = {
    [PK_GZIP] = {"gzip", ".gz", compress_gzip},
    [PK_BZIP2] = {"bzip2", ".bz2", compress_bzip2},
    [PK_XZ] = {"xz", ".xz", compress_xz},
    [PK_ZSTD] = {"zstd", ".zst", compress_zstd},
};

const char *pk_compression_name(enum pk_compression compression)
{
    return FORMATS[compression].name;
}

/* "BZh" could start a function's name, so the mark of a block or of the end must follow. */
static bool is_bzip2(struct pk_text head)
{
    return head.length >= PK_COMPRESSION_HEAD_BYTES && pk_text_starts_with(head, "BZh") &&
           (memcmp(head.start + 4, "1AY&SY", 6) == 0 ||
            memcmp(head.start + 4, "\x17\x72\x45\x38\x50\x90", 6) == 0);
}

enum pk_compression pk_compression_of_head(struct pk_text head)
{
    if (pk_text_starts_with(head, "\x1f\x8b"))
        return PK_GZIP;
    if (pk_text_starts_with(head, "\xfd\x37zXZ"))
        return PK_XZ;
    /* pzstd starts with a frame that is to be skipped. */
    if (pk_text_starts_with(head, "\x28\xb5\x2f\xfd") || pk_text_starts_with(head, "P*M\x18"))
        return PK_ZSTD;
    return is_bzip2(head) ? PK_BZIP2 : PK_UNCOMPRESSED;
}

enum pk_compression pk_compression_of_path(struct pk_text *path)
{
    for (enum pk_compression compression = PK_GZIP; compression < PK_COMPRESSIONS; compression++)
        if (pk_text_ends_with(*path, FORMATS[compression].ending)) {
            path->length -= strlen(FORMATS[compression].ending);
            return compression;
        }
    return PK_UNCOMPRESSED;
}

void pk_put_compressed(struct pk_buffer *out, enum pk_compression compression, struct pk_text plain)
{
    /* At worst bzip2 adds one percent and 600 bytes, and the others less. */
    size_t room = plain.length + plain.length / 64 + 1024;
    size_t size = FORMATS[compression].compress(plain, pk_buffer_reserve(out, room), room);
    if (!size)
        pk_out_of_memory();
    out->size += size;
}
