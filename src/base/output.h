/*
 * Where a result goes. A regular file is replaced only when the new one is complete: by a rename
 * where that can be done, and else by copying over it. A failed write is remembered, and
 * pk_output_close reports it. Several outputs may be open at once.
 *
 * An output whose name ends in .gz or the like is compressed so.
 */
#ifndef PK_BASE_OUTPUT_H
#define PK_BASE_OUTPUT_H

#include "base/compressor.h"
#include "base/error.h"

struct pk_output {
    struct pk_buffer buffer; /* append here, and call pk_output_drain now and then */
    struct pk_compressor compressor;
    const char *path; /* for messages */
    uint64_t size;    /* of all that has left the buffer */
    bool is_terminal; /* control characters are then shown as \xNN, so that no name acts on it */
    bool is_file;     /* a regular one, even if it is standard output */
    bool is_styled;   /* the writer does that itself, and sends escape sequences of its own */
    bool is_report;   /* a reader that leaves early, as head does, has had enough: no failure */
    int failure;      /* an errno value; producers may stop once it is set */

    struct pk_tempfile *temporary; /* that fd writes to; NULL for a pipe, a device or memory */
    uint64_t reserved;             /* the bytes for which that has blocks, if more than it needs */
    int fd;                        /* -1 for memory, and for nowhere */
    bool keeps_all;                /* in the buffer */
    bool replaces;                 /* a regular file has the path already */
    bool must_copy;                /* the folder of that file takes no other */
};

/* Whether PATH means standard output: NULL or "-". */
bool pk_is_standard_output(const char *path);

/* Whether outputs to the two paths would replace the same file, which need not exist yet. */
bool pk_is_same_destination(const char *a, const char *b);

PK_MUST_USE struct pk_error *pk_output_open(struct pk_output *output, const char *path);
/* Keeps all that is written in the buffer. */
void pk_output_to_memory(struct pk_output *output);
/* Only counts what leaves the buffer. */
void pk_output_to_nowhere(struct pk_output *output);

void pk_output_write(struct pk_output *output, const void *bytes, size_t size);
/* Writes the buffer out if it has grown large. */
void pk_output_drain(struct pk_output *output);
/* Writes the buffer out now, so that a failure is known before any output is completed. */
PK_MUST_USE struct pk_error *pk_output_flush(struct pk_output *output);

/* Completes the output, or discards it after the producer's ERROR. Returns the first error. */
PK_MUST_USE struct pk_error *pk_output_close(struct pk_output *output, struct pk_error *error);

/* Encodes COUNT pieces on THREADS threads and writes them in order, holding a few at a time. */
typedef void pk_encode_fn(void *context, size_t piece, unsigned worker, struct pk_buffer *into);
void pk_output_pieces(struct pk_output *output, unsigned threads, size_t count,
                      pk_encode_fn *encode, void *context);

/* The same for COUNT items, of which a piece has BATCH: those from FIRST up to END. */
typedef void pk_encode_range_fn(void *context, size_t first, size_t end, unsigned worker,
                                struct pk_buffer *into);
void pk_output_ranges(struct pk_output *output, unsigned threads, size_t count, size_t batch,
                      pk_encode_range_fn *encode, void *context);

#endif
