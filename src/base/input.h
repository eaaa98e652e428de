/*
 * A file, a pipe or a block of memory, read front to back. Files are never mapped: one that shrinks
 * meanwhile gives an error instead of SIGBUS, and what has been read does not stay resident.
 *
 * A compressed file or pipe is unpacked on the way, and looks like a pipe with its contents.
 */
#ifndef PK_BASE_INPUT_H
#define PK_BASE_INPUT_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/log.h"

struct pk_input {
    const char *path;             /* for messages */
    int fd;                       /* -1 for memory */
    bool is_regular;              /* a file on disk, so pread works on fd */
    uint64_t size;                /* 0 for a pipe */
    struct pk_progress *progress; /* if set, told of each byte read */

    struct pk_decompressor *decompressor; /* NULL unless it is compressed */
    uint64_t fetched;                     /* bytes taken from fd, or from that */
    struct pk_text pending;               /* peeked at, and not yet read */
    struct pk_buffer held;
};

/* What messages call the input PATH. */
static inline const char *pk_input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

/* "-" is standard input. On failure there is nothing to close. */
PK_MUST_USE struct pk_error *pk_input_open(struct pk_input *input, const char *path);
/* DATA must outlive the input. */
void pk_input_from_memory(struct pk_input *input, const char *path, const void *data, size_t size);
void pk_input_close(struct pk_input *input);

/* Tightens the limit on unpacking, for a reader that needs many times the memory of its input. */
void pk_input_limit_growth(struct pk_input *input);
/* What an input that has been read to its end takes on disk, or took in a pipe. */
uint64_t pk_input_stored_size(const struct pk_input *input);

/* The next SIZE bytes or more, fewer only at the end, left unread. Valid until the next call. */
PK_MUST_USE struct pk_error *pk_input_peek(struct pk_input *input, size_t size,
                                           struct pk_text *bytes);
/* Gets fewer than SIZE bytes only at the end. */
PK_MUST_USE struct pk_error *pk_input_read(struct pk_input *input, void *into, size_t size,
                                           size_t *got);
/* Appends all that is left. */
PK_MUST_USE struct pk_error *pk_input_read_all(struct pk_input *input, struct pk_buffer *into);

/*
 * Takes the ERROR of a reader of INPUT. Damage to compressed data may show only at its checksum, so
 * this reads on, and returns the error of such damage instead if there is any.
 */
PK_MUST_USE struct pk_error *pk_input_root_cause(struct pk_input *input, struct pk_error *error);

/*
 * Reads SIZE bytes from OFFSET on, of a regular file or of memory that is still unread. Moves
 * nothing, so any thread may call it.
 */
PK_MUST_USE struct pk_error *pk_input_read_at(const struct pk_input *input, uint64_t offset,
                                              void *into, size_t size);

/*
 * Copies the rest of INPUT to a temporary file without a name, for a reader that must seek in what
 * came through a pipe. Opens that file as COPY, which needs closing even after a failure.
 */
PK_MUST_USE struct pk_error *pk_input_spool(struct pk_input *input, struct pk_input *copy);

#endif
