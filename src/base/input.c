#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/decompressor.h"
#include "base/descriptor.h"
#include "base/memory.h"
#include "base/tempfile.h"

enum { BLOCK_BYTES = 256 << 10 };

static struct pk_error *examine(struct pk_input *input)
{
    struct stat status;
    if (input->fd < 0 || fstat(input->fd, &status) != 0)
        return pk_error_system(input->path, errno);
    input->is_regular = S_ISREG(status.st_mode) && lseek(input->fd, 0, SEEK_CUR) == 0;
    input->size = input->is_regular ? (uint64_t)status.st_size : 0;
    if (S_ISFIFO(status.st_mode))
        pk_widen_pipe(input->fd);
    struct pk_text head;
    PK_TRY(pk_input_peek(input, PK_COMPRESSION_HEAD_BYTES, &head));
    enum pk_compression compression = pk_compression_of_head(head);
    if (compression) {
        input->decompressor = pk_decompressor_new(compression, head, input->fd);
        input->is_regular = false;
        input->size = input->fetched = input->pending.length = 0;
    }
    return NULL;
}

struct pk_error *pk_input_open(struct pk_input *input, const char *path)
{
    bool standard = strcmp(path, "-") == 0;
    *input = (struct pk_input){.path = pk_input_name(path), .pending = {"", 0}};
    input->fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct pk_error *error = examine(input);
    if (error)
        pk_input_close(input);
    return error;
}

void pk_input_from_memory(struct pk_input *input, const char *path, const void *data, size_t size)
{
    *input = (struct pk_input){
        .path = path, .fd = -1, .size = size, .pending = {size ? data : "", size}};
}

void pk_input_close(struct pk_input *input)
{
    if (input->fd >= 0)
        close(input->fd);
    input->fd = -1;
    pk_decompressor_free(input->decompressor);
    input->decompressor = NULL;
    pk_buffer_fini(&input->held);
}

void pk_input_limit_growth(struct pk_input *input)
{
    if (input->decompressor)
        pk_decompressor_limit_growth(input->decompressor);
}

uint64_t pk_input_stored_size(const struct pk_input *input)
{
    return input->decompressor ? pk_decompressor_consumed(input->decompressor)
                               : PK_MAX(input->size, input->fetched);
}

static struct pk_error *shrunk(const struct pk_input *input, uint64_t end)
{
    return pk_fail("%s: truncated while being read: it had %" PRIu64
                   " bytes and ended at offset %" PRIu64,
                   input->path, input->size, end);
}

static struct pk_error *fetch(struct pk_input *input, char *into, size_t size, size_t *got)
{
    if (input->decompressor) {
        struct pk_error *error =
            pk_decompressor_read(input->decompressor, into, size, got, input->progress);
        input->fetched += *got;
        return pk_error_at(error, "%s", input->path);
    }
    for (*got = 0; input->fd >= 0 && *got < size;) {
        ssize_t count = pk_read_some(input->fd, into + *got, size - *got);
        if (count < 0)
            return pk_error_system(input->path, errno);
        if (count == 0 && input->fetched < input->size)
            return shrunk(input, input->fetched);
        if (count == 0)
            break;
        *got += (size_t)count;
        input->fetched += (size_t)count;
    }
    return NULL;
}

struct pk_error *pk_input_peek(struct pk_input *input, size_t size, struct pk_text *bytes)
{
    struct pk_error *error = NULL;
    if (input->pending.length < size && input->fd >= 0) {
        struct pk_buffer held = {0};
        size_t missing = size - input->pending.length, got;
        pk_put_text(&held, input->pending);
        error = fetch(input, pk_buffer_reserve(&held, missing), missing, &got);
        held.size += got;
        pk_buffer_fini(&input->held);
        input->held = held;
        input->pending = pk_buffer_text(&held);
    }
    *bytes = input->pending;
    return error;
}

struct pk_error *pk_input_read(struct pk_input *input, void *into, size_t size, size_t *got)
{
    size_t taken = PK_MIN(size, input->pending.length);
    memcpy(into, input->pending.start, taken);
    input->pending.start += taken;
    input->pending.length -= taken;
    struct pk_error *error = fetch(input, (char *)into + taken, size - taken, got);
    *got += taken;
    pk_progress_add(input->progress, input->decompressor ? 0 : *got);
    return error;
}

struct pk_error *pk_input_read_all(struct pk_input *input, struct pk_buffer *into)
{
    for (size_t wanted = input->size ? (size_t)input->size + 1 : 1 << 16;; wanted = into->size) {
        size_t got;
        PK_TRY(pk_input_read(input, pk_buffer_reserve(into, wanted), wanted, &got));
        into->size += got;
        if (got < wanted)
            return NULL;
    }
}

struct pk_error *pk_input_root_cause(struct pk_input *input, struct pk_error *error)
{
    if (!error || !input->decompressor)
        return error;
    struct pk_error *damage = NULL;
    char *block = pk_alloc(BLOCK_BYTES, 1);
    for (size_t got = 1; !damage && got;)
        damage = fetch(input, block, BLOCK_BYTES, &got);
    free(block);
    return pk_first_error(damage, error);
}

struct pk_error *pk_input_read_at(const struct pk_input *input, uint64_t offset, void *into,
                                  size_t size)
{
    if (input->fd < 0) {
        assert(offset + size <= input->pending.length);
        memcpy(into, input->pending.start + offset, size);
        return NULL;
    }
    assert(input->is_regular);
    for (size_t got = 0; got < size;) {
        ssize_t count = pread(input->fd, (char *)into + got, size - got, (off_t)(offset + got));
        if (count < 0 && errno != EINTR)
            return pk_error_system(input->path, errno);
        if (count == 0)
            return shrunk(input, offset + got);
        got += (size_t)PK_MAX(count, 0);
    }
    pk_progress_add(input->progress, size);
    return NULL;
}

struct pk_error *pk_input_spool(struct pk_input *input, struct pk_input *copy)
{
    struct pk_buffer buffer = {0};
    pk_put_format(&buffer, "%s/profkit-XXXXXX", pk_temporary_folder());
    const char *name = pk_buffer_string(&buffer);
    *copy = (struct pk_input){
        .path = input->path, .fd = mkstemp(buffer.data), .is_regular = true, .pending = {"", 0}};
    struct pk_error *error = copy->fd < 0 || unlink(name) ? pk_error_system(name, errno) : NULL;
    char *block = pk_alloc(BLOCK_BYTES, 1);
    for (size_t got = 1; !error && got;) {
        error = pk_input_read(input, block, BLOCK_BYTES, &got);
        int failure = error ? 0 : pk_write_all(copy->fd, block, got);
        if (failure)
            error = pk_error_system(name, failure);
        copy->size += got;
    }
    if (!error && lseek(copy->fd, 0, SEEK_SET) < 0)
        error = pk_error_system(name, errno);
    free(block);
    pk_buffer_fini(&buffer);
    return error;
}
