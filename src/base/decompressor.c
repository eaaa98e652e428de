#include "base/decompressor.h"

#include <bzlib.h>
#include <errno.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/buffer.h"
#include "base/descriptor.h"
#include "base/memory.h"

enum { BLOCK_BYTES = 64 << 10, MAX_STEP_BYTES = 4 << 20 };

/* A file may give FREE_MIB, and then RATIO times its own size. */
struct growth_limit {
    unsigned free_mib, ratio;
};

/* Idle counters and recordings of a loop shrink very far; the text of contexts up to 85 times. */
static const struct growth_limit LOOSE_LIMIT = {256, 1000}, TIGHT_LIMIT = {16, 200};

/* This is zstd's own limit on the history that a stream may ask for. "xz -9" needs 65 MiB. */
enum { MAX_WINDOW_MIB = 128 };

enum outcome { GOES_ON, STREAM_ENDS, DAMAGED, WINDOW_TOO_LARGE, NO_MEMORY };

union state {
    z_stream gzip;
    bz_stream bzip2;
    lzma_stream xz;
    ZSTD_DCtx *zstd;
};

/* One call of a library, which lowers both sizes by what it has used. */
struct step {
    char *in, *out;
    size_t in_size, out_size;
};

static bool start_gzip(union state *state)
{
    enum { GZIP_HEADER = 16 };
    return inflateInit2(&state->gzip, MAX_WBITS + GZIP_HEADER) == Z_OK;
}

static enum outcome step_gzip(union state *state, struct step *step)
{
    z_stream *stream = &state->gzip;
    stream->next_in = (Bytef *)step->in;
    stream->avail_in = (unsigned)step->in_size;
    stream->next_out = (Bytef *)step->out;
    stream->avail_out = (unsigned)step->out_size;
    int result = inflate(stream, Z_NO_FLUSH);
    step->in_size = stream->avail_in;
    step->out_size = stream->avail_out;
    return result == Z_OK || result == Z_BUF_ERROR ? GOES_ON
           : result == Z_STREAM_END                ? STREAM_ENDS
           : result == Z_MEM_ERROR                 ? NO_MEMORY
                                                   : DAMAGED;
}

static void end_gzip(union state *state)
{
    inflateEnd(&state->gzip);
}

static bool start_bzip2(union state *state)
{
    return BZ2_bzDecompressInit(&state->bzip2, 0, 0) == BZ_OK;
}

static enum outcome step_bzip2(union state *state, struct step *step)
{
    bz_stream *stream = &state->bzip2;
    stream->next_in = step->in;
    stream->avail_in = (unsigned)step->in_size;
    stream->next_out = step->out;
    stream->avail_out = (unsigned)step->out_size;
    int result = BZ2_bzDecompress(stream);
    step->in_size = stream->avail_in;
    step->out_size = stream->avail_out;
    return result == BZ_OK           ? GOES_ON
           : result == BZ_STREAM_END ? STREAM_ENDS
           : result == BZ_MEM_ERROR  ? NO_MEMORY
                                     : DAMAGED;
}

static void end_bzip2(union state *state)
{
    BZ2_bzDecompressEnd(&state->bzip2);
}

static bool start_xz(union state *state)
{
    return lzma_stream_decoder(&state->xz, (uint64_t)(MAX_WINDOW_MIB + 1) << 20, 0) == LZMA_OK;
}

static enum outcome step_xz(union state *state, struct step *step)
{
    lzma_stream *stream = &state->xz;
    stream->next_in = (uint8_t *)step->in;
    stream->avail_in = step->in_size;
    stream->next_out = (uint8_t *)step->out;
    stream->avail_out = step->out_size;
    lzma_ret result = lzma_code(stream, LZMA_RUN);
    step->in_size = stream->avail_in;
    step->out_size = stream->avail_out;
    return result == LZMA_OK || result == LZMA_BUF_ERROR ? GOES_ON
           : result == LZMA_STREAM_END                   ? STREAM_ENDS
           : result == LZMA_MEMLIMIT_ERROR               ? WINDOW_TOO_LARGE
           : result == LZMA_MEM_ERROR                    ? NO_MEMORY
                                                         : DAMAGED;
}

static void end_xz(union state *state)
{
    lzma_end(&state->xz);
}

static bool start_zstd(union state *state)
{
    return (state->zstd = ZSTD_createDCtx());
}

static enum outcome step_zstd(union state *state, struct step *step)
{
    ZSTD_inBuffer in = {step->in, step->in_size, 0};
    ZSTD_outBuffer out = {step->out, step->out_size, 0};
    size_t result = ZSTD_decompressStream(state->zstd, &out, &in);
    step->in_size -= in.pos;
    step->out_size -= out.pos;
    ZSTD_ErrorCode code = ZSTD_getErrorCode(result);
    return code == ZSTD_error_no_error                        ? (result ? GOES_ON : STREAM_ENDS)
           : code == ZSTD_error_frameParameter_windowTooLarge ? WINDOW_TOO_LARGE
           : code == ZSTD_error_memory_allocation             ? NO_MEMORY
                                                              : DAMAGED;
}

static void end_zstd(union state *state)
{
    ZSTD_freeDCtx(state->zstd);
}

static const struct library {
    bool (*start)(union state *state); /* from zeros; false for want of memory */
    enum outcome (*step)(union state *state, struct step *step);
    void (*end)(union state *state);
} LIBRARIES[PK_COMPRESSIONS] = {
    [PK_GZIP] = {start_gzip, step_gzip, end_gzip},
    [PK_BZIP2] = {start_bzip2, step_bzip2, end_bzip2},
    [PK_XZ] = {start_xz, step_xz, end_xz},
    [PK_ZSTD] = {start_zstd, step_zstd, end_zstd},
};

struct pk_decompressor {
    const struct library *library;
    const char *format;
    struct growth_limit limit;
    union state state;
    bool is_in_stream;

    int fd;
    bool is_drained;            /* FD has no more */
    struct pk_buffer block;     /* from FD */
    size_t position;            /* in the block */
    uint64_t consumed, created; /* bytes in all */
    struct pk_error *error;
};

struct pk_decompressor *pk_decompressor_new(enum pk_compression compression, struct pk_text head,
                                            int fd)
{
    struct pk_decompressor *decompressor = pk_alloc(1, sizeof *decompressor);
    *decompressor = (struct pk_decompressor){
        &LIBRARIES[compression], pk_compression_name(compression), LOOSE_LIMIT, .fd = fd};
    pk_put_text(&decompressor->block, head);
    return decompressor;
}

void pk_decompressor_free(struct pk_decompressor *decompressor)
{
    if (!decompressor)
        return;
    if (decompressor->is_in_stream)
        decompressor->library->end(&decompressor->state);
    pk_buffer_fini(&decompressor->block);
    pk_error_free(decompressor->error);
    free(decompressor);
}

void pk_decompressor_limit_growth(struct pk_decompressor *decompressor)
{
    decompressor->limit = TIGHT_LIMIT;
}

uint64_t pk_decompressor_consumed(const struct pk_decompressor *decompressor)
{
    return decompressor->consumed;
}

static struct pk_error *refill(struct pk_decompressor *decompressor, struct pk_progress *progress)
{
    struct pk_buffer *block = &decompressor->block;
    if (decompressor->position < block->size || decompressor->is_drained)
        return NULL;
    decompressor->position = block->size = 0;
    ssize_t count =
        pk_read_some(decompressor->fd, pk_buffer_reserve(block, BLOCK_BYTES), BLOCK_BYTES);
    if (count < 0)
        return pk_fail("%s", strerror(errno));
    block->size = (size_t)count;
    decompressor->is_drained = count == 0;
    pk_progress_add(progress, block->size);
    return NULL;
}

static struct pk_error *judge(const struct pk_decompressor *decompressor, enum outcome outcome,
                              bool has_moved)
{
    const char *format = decompressor->format;
    uint64_t offset = decompressor->consumed;
    if (outcome == NO_MEMORY)
        pk_out_of_memory();
    if (outcome == DAMAGED)
        return pk_fail("the %s data is damaged before offset %#" PRIx64, format, offset);
    if (outcome == WINDOW_TOO_LARGE)
        return pk_fail("the %s data needs a window past the limit of %d MiB; unpack it first",
                       format, MAX_WINDOW_MIB);
    if (outcome == GOES_ON && !has_moved && decompressor->is_drained)
        return pk_fail("offset %#" PRIx64 ": the %s data is truncated", offset, format);
    struct growth_limit limit = decompressor->limit;
    if (decompressor->created > ((uint64_t)limit.free_mib << 20) + limit.ratio * offset)
        return pk_fail("the %s data grows past the limit of %u MiB plus %u times its size; if it "
                       "is sound, unpack it first",
                       format, limit.free_mib, limit.ratio);
    return NULL;
}

/* Adds to *GOT what one call of the library puts at INTO. */
static struct pk_error *advance(struct pk_decompressor *decompressor, char *into, size_t size,
                                size_t *got)
{
    const struct library *library = decompressor->library;
    if (!decompressor->is_in_stream) {
        memset(&decompressor->state, 0, sizeof decompressor->state);
        if (!library->start(&decompressor->state))
            pk_out_of_memory();
    }
    size_t available = decompressor->block.size - decompressor->position;
    struct step step = {decompressor->block.data + decompressor->position, into, available, size};
    enum outcome outcome = library->step(&decompressor->state, &step);
    size_t consumed = available - step.in_size, created = size - step.out_size;
    decompressor->position += consumed;
    decompressor->consumed += consumed;
    decompressor->created += created;
    *got += created;
    decompressor->is_in_stream = outcome != STREAM_ENDS;
    if (!decompressor->is_in_stream)
        library->end(&decompressor->state);
    return judge(decompressor, outcome, consumed || created);
}

struct pk_error *pk_decompressor_read(struct pk_decompressor *decompressor, char *into, size_t size,
                                      size_t *got, struct pk_progress *progress)
{
    struct pk_error **error = &decompressor->error;
    for (*got = 0; *got < size && !*error && !(*error = refill(decompressor, progress));) {
        if (decompressor->is_drained && !decompressor->is_in_stream)
            break;
        *error =
            advance(decompressor, into + *got, PK_MIN(size - *got, (size_t)MAX_STEP_BYTES), got);
    }
    return *error ? pk_fail("%s", (*error)->message) : NULL;
}
