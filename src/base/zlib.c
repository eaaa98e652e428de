#include "base/zlib.h"

#include <libdeflate.h>

#include "base/memory.h"

enum { LIKELY_INFLATION = 32 };

/* As small as LLVM's zlib level 9 to within three percent, and many times faster. */
enum { DEFLATE_LEVEL = 4 };

void pk_read_inflated(struct pk_cursor *in, size_t stored, uint64_t claimed, struct pk_buffer *out)
{
    assert(stored <= pk_cursor_left(in));
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        pk_out_of_memory();
    enum libdeflate_result result;
    size_t room = (size_t)PK_MIN(claimed, ((uint64_t)stored + 1) * LIKELY_INFLATION), size = 0;
    for (out->size = 0;; room = (size_t)PK_MIN(claimed, (uint64_t)room * 4)) {
        result = libdeflate_zlib_decompress(inflater, in->at, stored, pk_buffer_reserve(out, room),
                                            room, &size);
        if (result != LIBDEFLATE_INSUFFICIENT_SPACE || room == claimed)
            break;
    }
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

void pk_deflate_with_sizes(struct pk_buffer *contents)
{
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    if (!deflater)
        pk_out_of_memory();
    size_t room = libdeflate_zlib_compress_bound(deflater, contents->size), plain = contents->size;
    char *stream = pk_alloc(room, 1);
    size_t size = libdeflate_zlib_compress(deflater, contents->data, plain, stream, room);
    libdeflate_free_compressor(deflater);
    contents->size = 0;
    pk_put_uleb(contents, plain);
    pk_put_uleb(contents, size);
    pk_put_bytes(contents, stream, size);
    free(stream);
}
