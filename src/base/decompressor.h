/* Reads a compressed file front to back, through all its streams, and verifies their checksums. */
#ifndef PK_BASE_DECOMPRESSOR_H
#define PK_BASE_DECOMPRESSOR_H

#include "base/compression.h"
#include "base/error.h"
#include "base/progress.h"

struct pk_decompressor;

/* HEAD has been read from FD already. FD stays the caller's. */
struct pk_decompressor *pk_decompressor_new(enum pk_compression compression, struct pk_text head,
                                            int fd);
void pk_decompressor_free(struct pk_decompressor *decompressor);
/* Tightens the limit on what the data may unpack to, for a format that never shrinks very far. */
void pk_decompressor_limit_growth(struct pk_decompressor *decompressor);
/* The compressed bytes so far. */
uint64_t pk_decompressor_consumed(const struct pk_decompressor *decompressor);

/*
 * Gets fewer than SIZE bytes only at the end. After a failure, every call fails alike. PROGRESS,
 * which may be NULL, is told of the compressed bytes.
 */
PK_MUST_USE struct pk_error *pk_decompressor_read(struct pk_decompressor *decompressor, char *into,
                                                  size_t size, size_t *got,
                                                  struct pk_progress *progress);

#endif
