#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/escape.h"
#include "base/links.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/signals.h"
#include "base/tempfile.h"

enum { DRAIN_BYTES = 256 << 10, DIRECT_BYTES = 64 << 10, MOST_RESERVED_BYTES = 16 << 20 };

bool pk_is_standard_output(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

/*
 * The path that PATH's symbolic links lead to, which need not exist yet. NULL if they lead to an
 * open descriptor, as /dev/stdout does: its owner would never see a replacement.
 */
static char *follow_links(const char *path)
{
    struct pk_buffer resolved = {0};
    pk_put_string(&resolved, path);
    for (int depth = 0; depth < PK_MAX_LINKS; depth++) {
        struct pk_text name = pk_buffer_text(&resolved);
        bool is_descriptor =
            pk_text_starts_with(name, "/proc/") || pk_text_starts_with(name, "/dev/fd/");
        if (!pk_follow_link(&resolved))
            break;
        if (is_descriptor) {
            pk_buffer_fini(&resolved);
            return NULL;
        }
    }
    return pk_buffer_string(&resolved);
}

/* The absolute path of the file that an output to PATH replaces, to be freed; or NULL. */
static char *find_destination(const char *path)
{
    struct stat status;
    if (pk_is_standard_output(path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return NULL;
    char *target = follow_links(path);
    if (!target)
        return NULL;
    const char *slash = strrchr(target, '/'), *name = slash ? slash + 1 : target;
    struct pk_buffer absolute = {0};
    pk_put_format(&absolute, "%.*s.", (int)(name - target), target);
    char *folder = realpath(pk_buffer_string(&absolute), NULL);
    absolute.size = 0;
    pk_put_format(&absolute, "%s/%s", folder ? folder : target, name);
    free(folder);
    free(target);
    return pk_buffer_string(&absolute);
}

bool pk_is_same_destination(const char *a, const char *b)
{
    char *first = find_destination(a), *second = find_destination(b);
    bool is_same = first && second && strcmp(first, second) == 0;
    free(first);
    free(second);
    return is_same;
}

/* Whether the errno FAILURE may come from an unwritable or sticky folder, or from a mount point. */
static bool forbids_renaming(int failure)
{
    return failure == EACCES || failure == EPERM || failure == EROFS || failure == EBUSY;
}

/* A descriptor, or -1 with errno set. */
static int open_path(struct pk_output *output, const char *path)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return -1;
    char *destination = !exists || S_ISREG(old.st_mode) ? follow_links(path) : NULL;
    if (!destination)
        return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    int fd = -1;
    output->temporary = pk_tempfile_create(destination, NULL, &fd);
    output->must_copy = fd < 0 && exists && forbids_renaming(errno);
    if (output->must_copy)
        output->temporary = pk_tempfile_create(destination, pk_temporary_folder(), &fd);
    free(destination);
    output->replaces = exists;
    if (fd >= 0 && exists) {
        /* Only root can give a file away; for others the new file is their own. */
        bool same_owner = fchown(fd, old.st_uid, old.st_gid) == 0;
        fchmod(fd, old.st_mode & (same_owner ? 07777 : 0777));
    }
    return fd;
}

struct pk_error *pk_output_open(struct pk_output *output, const char *path)
{
    bool standard = pk_is_standard_output(path);
    struct pk_text name = pk_text_of(standard ? "standard output" : path);
    *output = (struct pk_output){.path = name.start, .compressor.threads = 1};
    output->compressor.compression = pk_compression_of_path(&name);
    output->fd = standard ? dup(STDOUT_FILENO) : open_path(output, path);
    if (output->fd < 0 && output->must_copy)
        return pk_fail(
            "%s: its folder is not writable, and %s takes no temporary file: %s; set TMPDIR", path,
            pk_temporary_folder(), strerror(errno));
    if (output->fd < 0)
        return pk_error_system(output->path, errno);
    struct stat status;
    output->is_terminal = isatty(output->fd);
    output->is_file = fstat(output->fd, &status) == 0 && S_ISREG(status.st_mode);
    if (!output->is_file)
        pk_widen_pipe(output->fd);
    return NULL;
}

void pk_output_to_memory(struct pk_output *output)
{
    *output = (struct pk_output){.path = "output", .fd = -1, .keeps_all = true};
}

void pk_output_to_nowhere(struct pk_output *output)
{
    *output = (struct pk_output){.path = "output", .fd = -1};
}

static int write_printable(int fd, struct pk_text text)
{
    struct pk_buffer shown = {0};
    for (const char *at = text.start, *end = pk_text_end(text); at < end;) {
        const char *stop = at;
        while (stop < end && *stop != '\n' && *stop != '\t')
            stop++;
        pk_put_printable(&shown, pk_text_between(at, stop));
        pk_put_bytes(&shown, stop, stop < end);
        at = stop + (stop < end);
    }
    int failure = pk_write_all(fd, shown.data, shown.size);
    pk_buffer_fini(&shown);
    return failure;
}

/*
 * A write is a third quicker into blocks that the file has already. If there are none to be had,
 * the write will say so.
 */
static void reserve_blocks(struct pk_output *output, size_t size)
{
    uint64_t end = output->size + size;
    if (!output->temporary || end <= PK_MAX(output->reserved, 2 * (uint64_t)DRAIN_BYTES))
        return;
    output->reserved = end + PK_MIN(end, MOST_RESERVED_BYTES);
    (void)fallocate(output->fd, FALLOC_FL_KEEP_SIZE, (off_t)output->size,
                    (off_t)(output->reserved - output->size));
}

static int write_bytes(struct pk_output *output, const char *bytes, size_t size)
{
    if (output->compressor.compression)
        return pk_compressor_write(&output->compressor, output->fd, bytes, size);
    if (output->is_terminal && !output->is_styled)
        return write_printable(output->fd, (struct pk_text){bytes, size});
    reserve_blocks(output, size);
    return pk_write_all(output->fd, bytes, size);
}

static void write_fully(struct pk_output *output, const char *bytes, size_t size)
{
    if (!output->failure && size && output->fd >= 0)
        output->failure = write_bytes(output, bytes, size);
    output->size += size;
}

static void flush(struct pk_output *output)
{
    write_fully(output, output->buffer.data, output->buffer.size);
    output->buffer.size = 0;
}

void pk_output_drain(struct pk_output *output)
{
    if (!output->keeps_all && output->buffer.size >= DRAIN_BYTES)
        flush(output);
}

struct pk_error *pk_output_flush(struct pk_output *output)
{
    if (output->fd >= 0)
        flush(output);
    return output->failure ? pk_error_system(output->path, output->failure) : NULL;
}

void pk_output_write(struct pk_output *output, const void *bytes, size_t size)
{
    if (!output->keeps_all && size >= DIRECT_BYTES) {
        flush(output);
        write_fully(output, bytes, size);
        return;
    }
    pk_put_bytes(&output->buffer, bytes, size);
    pk_output_drain(output);
}

/* For a file that cannot be renamed over. Returns 0, or the errno value of a failure. */
static int copy_over(const char *path, int contents)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    pk_signals_hold();
    int failure = pk_overwrite(fd, contents);
    pk_signals_release();
    if (close(fd) != 0 && !failure)
        failure = errno;
    return failure;
}

/* The new data reaches the disk before the rename, so that a power cut leaves one of the files. */
static int replace_file(struct pk_output *output)
{
    int contents = dup(output->fd), failure = contents < 0 ? errno : 0;
    if (!failure && !output->must_copy && fdatasync(contents) != 0 && errno != EINVAL)
        failure = errno;
    if (failure || output->must_copy) {
        pk_tempfile_discard(output->temporary);
    } else {
        failure = pk_tempfile_commit(output->temporary);
        output->must_copy = forbids_renaming(failure);
    }
    if (contents < 0)
        return failure;
    if (output->must_copy)
        failure = copy_over(output->path, contents);
    close(contents);
    return failure;
}

static void close_file(struct pk_output *output, bool is_complete)
{
    if (output->temporary && is_complete)
        output->failure =
            output->replaces ? replace_file(output) : pk_tempfile_commit(output->temporary);
    else if (output->temporary)
        pk_tempfile_discard(output->temporary);
    else if (close(output->fd) != 0 && !output->failure)
        output->failure = errno;
}

struct pk_error *pk_output_close(struct pk_output *output, struct pk_error *error)
{
    if (output->fd >= 0) {
        if (!error)
            flush(output);
        if (!error && !output->failure && output->compressor.compression)
            output->failure = pk_compressor_finish(&output->compressor, output->fd);
        if (output->reserved && !output->failure && ftruncate(output->fd, (off_t)output->size) != 0)
            output->failure = errno;
        close_file(output, !error && !output->failure);
    }
    pk_buffer_fini(&output->compressor.pending);
    pk_buffer_fini(&output->buffer);
    if (error || !output->failure)
        return error;
    if (output->failure == EPIPE)
        return output->is_report ? NULL : pk_error_new(PK_PIPE_CLOSED, "the reader has left");
    return pk_error_system(output->path, output->failure);
}

struct pieces {
    struct pk_output *output;
    pk_encode_fn *encode;
    void *context;
    struct pk_buffer *buffers; /* by slot */
    _Atomic bool failed;
};

static void encode_piece(void *context, size_t piece, unsigned slot, unsigned worker)
{
    const struct pieces *pieces = context;
    struct pk_buffer buffer = pieces->buffers[slot]; /* a copy, off its neighbours' cache lines */
    buffer.size = 0;
    if (!pieces->failed)
        pieces->encode(pieces->context, piece, worker, &buffer);
    pieces->buffers[slot] = buffer;
}

static void write_piece(void *context, size_t piece PK_UNUSED, unsigned slot)
{
    struct pieces *pieces = context;
    pk_output_write(pieces->output, pieces->buffers[slot].data, pieces->buffers[slot].size);
    pieces->failed = pieces->output->failure != 0;
}

void pk_output_pieces(struct pk_output *output, unsigned threads, size_t count,
                      pk_encode_fn *encode, void *context)
{
    /* Spare slots fill up whenever the writing is what takes longest, so they are few. */
    enum { MOST_SPARE_SLOTS = 16 };
    struct pk_pipeline stages = {.produce = encode_piece,
                                 .consume = write_piece,
                                 .slots =
                                     threads + PK_MIN(3 * threads, (unsigned)MOST_SPARE_SLOTS)};
    struct pieces pieces = {output, encode, context,
                            pk_alloc_zeroed(stages.slots, sizeof *pieces.buffers), false};
    pk_parallel_in_order(threads, count, &stages, &pieces);
    for (unsigned i = 0; i < stages.slots; i++)
        pk_buffer_fini(&pieces.buffers[i]);
    free(pieces.buffers);
}

struct ranges {
    size_t count, batch;
    pk_encode_range_fn *encode;
    void *context;
};

static void encode_range(void *context, size_t piece, unsigned worker, struct pk_buffer *into)
{
    const struct ranges *ranges = context;
    size_t first = piece * ranges->batch;
    ranges->encode(ranges->context, first, PK_MIN(first + ranges->batch, ranges->count), worker,
                   into);
}

void pk_output_ranges(struct pk_output *output, unsigned threads, size_t count, size_t batch,
                      pk_encode_range_fn *encode, void *context)
{
    pk_output_pieces(output, threads, (count + batch - 1) / batch, encode_range,
                     &(struct ranges){count, batch, encode, context});
}
