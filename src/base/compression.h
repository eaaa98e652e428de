/*
 * Whole files that are compressed: how to tell. decompressor.h and compressor.h read and write
 * them. A file in any of these formats may hold several streams, which stand for their contents
 * joined.
 */
#ifndef PK_BASE_COMPRESSION_H
#define PK_BASE_COMPRESSION_H

#include "base/text.h"

enum pk_compression { PK_UNCOMPRESSED, PK_GZIP, PK_BZIP2, PK_XZ, PK_ZSTD, PK_COMPRESSIONS };

/* So many bytes at the start of a file tell its compression. */
enum { PK_COMPRESSION_HEAD_BYTES = 10 };

const char *pk_compression_name(enum pk_compression compression);
enum pk_compression pk_compression_of_head(struct pk_text head);
/* By the ending of *PATH, which is cut off. */
enum pk_compression pk_compression_of_path(struct pk_text *path);

/* Whether PATH ends in ENDING, before the ending of any compression. */
static inline bool pk_path_has_ending(const char *path, const char *ending)
{
    struct pk_text name = pk_text_of(path);
    pk_compression_of_path(&name);
    return pk_text_ends_with(name, ending);
}

#endif
