#include "base/zlib.h"

#include <libdeflate.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/parallel.h"

/* The sections of real profiles inflate up to 15 times. */
enum { FREE_MIB = 16, MAX_RATIO = 64, MIB = 1 << 20 };

void pk_check_inflation(struct pk_cursor *in, uint64_t claimed, uint64_t stored)
{
    if (claimed > (uint64_t)FREE_MIB * MIB + MAX_RATIO * stored)
        pk_cursor_fail(in,
                       "the compressed data claims %" PRIu64
                       " bytes, past the limit of %d MiB plus %d "
                       "times its size; if it is sound, have llvm-profdata write it uncompressed",
                       claimed, FREE_MIB, MAX_RATIO);
}

void pk_read_inflated(struct pk_cursor *in, size_t stored, uint64_t claimed, struct pk_buffer *out)
{
    assert(stored <= pk_cursor_left(in));
    out->size = 0;
    pk_check_inflation(in, claimed, stored);
    if (in->failed)
        return;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        pk_out_of_memory();
    size_t size = 0;
    enum libdeflate_result result = libdeflate_zlib_decompress(
        inflater, in->at, stored, pk_buffer_reserve(out, (size_t)claimed), (size_t)claimed, &size);
    libdeflate_free_decompressor(inflater);
    if (result == LIBDEFLATE_BAD_DATA)
        pk_cursor_fail(in, "the compressed data is damaged");
    else if (result != LIBDEFLATE_SUCCESS || size != claimed)
        pk_cursor_fail(in, "the compressed data does not have its stated size of %" PRIu64 " bytes",
                       claimed);
    else
        out->size = size;
    pk_read_bytes(in, stored);
}

/* As small as LLVM's zlib level 9 to within three percent, and many times faster. */
enum { DEFLATE_LEVEL = 4, STORING_LEVEL = 0 };

/* The threads deflate a chunk each, and the blocks of all chunks make one stream. */
enum { CHUNK_BYTES = MIB };

struct deflation {
    struct pk_text plain;
    int level;
    size_t chunk_count;
    struct pk_buffer *chunks;
};

/*
 * libdeflate marks its last block as that of the stream, and does not say where the block is. zlib
 * finds it by inflating. Clears the mark, and fills the last byte with an empty stored block.
 */
static void leave_open(struct pk_buffer *blocks)
{
    enum { UNUSED_BITS = 7, IN_LAST_BLOCK = 64, AT_END_OF_BLOCK = 128, HEADER_BITS = 3 };
    z_stream stream = {.next_in = (Bytef *)blocks->data, .avail_in = (uInt)blocks->size};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        pk_out_of_memory();
    Bytef *discarded = pk_alloc(CHUNK_BYTES + 1, 1);
    stream.next_out = discarded;
    stream.avail_out = CHUNK_BYTES + 1;
    size_t start, end = 0; /* of a block, in bits */
    do {
        start = end;
        if (inflate(&stream, Z_BLOCK) != Z_OK)
            pk_out_of_memory();
        assert(stream.data_type & AT_END_OF_BLOCK);
        end = 8 * stream.total_in - (size_t)(stream.data_type & UNUSED_BITS);
    } while (!(stream.data_type & IN_LAST_BLOCK));
    inflateEnd(&stream);
    free(discarded);

    uint8_t *bytes = (uint8_t *)blocks->data;
    bytes[start / 8] &= (uint8_t) ~(1U << start % 8);
    if (end % 8)
        bytes[end / 8] &= (uint8_t)((1U << end % 8) - 1);
    if (8 * blocks->size - end < HEADER_BITS)
        pk_put_char(blocks, 0);
    pk_put_u32(blocks, 0xffff0000); /* the length 0, and its complement */
}

static void deflate_chunk(void *context, size_t index, unsigned worker PK_UNUSED)
{
    const struct deflation *deflation = context;
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(deflation->level);
    if (!deflater)
        pk_out_of_memory();
    size_t start = index * CHUNK_BYTES,
           size = PK_MIN(deflation->plain.length - start, (size_t)CHUNK_BYTES);
    size_t room = libdeflate_deflate_compress_bound(deflater, size);
    char *blocks = pk_alloc(room, 1);
    struct pk_buffer *chunk = &deflation->chunks[index];
    chunk->size = 0;
    pk_put_bytes(
        chunk, blocks,
        libdeflate_deflate_compress(deflater, deflation->plain.start + start, size, blocks, room));
    free(blocks);
    libdeflate_free_compressor(deflater);
    if (index + 1 < deflation->chunk_count)
        leave_open(chunk);
}

/* Returns the size of the blocks. */
static size_t deflate_chunks(struct deflation *deflation, int level, unsigned threads)
{
    deflation->level = level;
    pk_parallel_each(threads, deflation->chunk_count, deflate_chunk, deflation);
    size_t size = 0;
    for (size_t i = 0; i < deflation->chunk_count; i++)
        size += deflation->chunks[i].size;
    return size;
}

void pk_deflate_with_sizes(struct pk_buffer *contents, unsigned threads)
{
    static const char header[] = {0x78, 0x5e}; /* deflate, a window of 32 KiB, a fast level */
    size_t plain = contents->size, count = plain ? (plain - 1) / CHUNK_BYTES + 1 : 1;
    struct deflation deflation = {pk_buffer_text(contents), 0, count,
                                  pk_alloc_zeroed(count, sizeof *deflation.chunks)};
    size_t size = deflate_chunks(&deflation, DEFLATE_LEVEL, threads);
    if (plain > MIB + MAX_RATIO * size) /* so that it can be read back */
        size = deflate_chunks(&deflation, STORING_LEVEL, threads);
    uint32_t checksum = htobe32(libdeflate_adler32(1, deflation.plain.start, plain));
    contents->size = 0;
    pk_put_uleb(contents, plain);
    pk_put_uleb(contents, sizeof header + size + sizeof checksum);
    pk_put_bytes(contents, header, sizeof header);
    for (size_t i = 0; i < count; i++) {
        pk_put_text(contents, pk_buffer_text(&deflation.chunks[i]));
        pk_buffer_fini(&deflation.chunks[i]);
    }
    pk_put_bytes(contents, &checksum, sizeof checksum);
    free(deflation.chunks);
}
