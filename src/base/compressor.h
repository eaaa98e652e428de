/*
 * Writes a compressed file. Every few megabytes are a stream of their own, with a checksum, so that
 * threads can share the work and their number does not change the file.
 */
#ifndef PK_BASE_COMPRESSOR_H
#define PK_BASE_COMPRESSOR_H

#include "base/buffer.h"
#include "base/compression.h"

/* The first two fields may be changed before the first write. */
struct pk_compressor {
    enum pk_compression compression;
    unsigned threads;
    struct pk_buffer pending; /* waits until there is a stream for each thread */
};

/* These return 0, or the errno value of a failure. */
int pk_compressor_write(struct pk_compressor *compressor, int fd, const char *bytes, size_t size);
int pk_compressor_finish(struct pk_compressor *compressor, int fd);

#endif
