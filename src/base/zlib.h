/* The zlib streams inside LLVM's formats. */
#ifndef PK_BASE_ZLIB_H
#define PK_BASE_ZLIB_H

#include "base/buffer.h"
#include "base/cursor.h"

/*
 * Replaces the contents of OUT by the zlib stream in the next STORED bytes of IN, and moves past
 * them. Fails IN unless that gives CLAIMED bytes. The claim alone never sizes an allocation.
 */
void pk_read_inflated(struct pk_cursor *in, size_t stored, uint64_t claimed, struct pk_buffer *out);
/* Replaces CONTENTS by its size and the size of its zlib stream, both in LEB128, and the stream. */
void pk_deflate_with_sizes(struct pk_buffer *contents);

#endif
