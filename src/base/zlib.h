/* The zlib streams inside LLVM's formats. */
#ifndef PK_BASE_ZLIB_H
#define PK_BASE_ZLIB_H

#include "base/buffer.h"
#include "base/cursor.h"

/*
 * Fails IN if CLAIMED bytes are too many to come out of STORED ones. That holds for each stream,
 * and a reader of many also checks their sum against the size of its file, before it inflates any.
 */
void pk_check_inflation(struct pk_cursor *in, uint64_t claimed, uint64_t stored);
/*
 * Replaces the contents of OUT by the zlib stream in the next STORED bytes of IN, and moves past
 * them. Fails IN unless that gives CLAIMED bytes.
 */
void pk_read_inflated(struct pk_cursor *in, size_t stored, uint64_t claimed, struct pk_buffer *out);
/*
 * Replaces CONTENTS by its size and the size of its zlib stream, both in LEB128, and the stream. Up
 * to 16 of those pass the check together. The bytes do not depend on THREADS.
 */
void pk_deflate_with_sizes(struct pk_buffer *contents, unsigned threads);

#endif
