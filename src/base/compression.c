#include "base/compression.h"

static const struct {
    const char *name, *ending;
} FORMATS[PK_COMPRESSIONS] = {
    [PK_GZIP] = {"gzip", ".gz"},
    [PK_BZIP2] = {"bzip2", ".bz2"},
    [PK_XZ] = {"xz", ".xz"},
    [PK_ZSTD] = {"zstd", ".zst"},
};

const char *pk_compression_name(enum pk_compression compression)
{
    return FORMATS[compression].name;
}

/* "BZh" could start a function's name, so the mark of a block or of the end must follow. */
static bool is_bzip2(struct pk_text head)
{
    return head.length >= PK_COMPRESSION_HEAD_BYTES && pk_text_starts_with(head, "BZh") &&
           (memcmp(head.start + 4, "1AY&SY", 6) == 0 ||
            memcmp(head.start + 4, "\x17\x72\x45\x38\x50\x90", 6) == 0);
}

enum pk_compression pk_compression_of_head(struct pk_text head)
{
    if (pk_text_starts_with(head, "\x1f\x8b"))
        return PK_GZIP;
    if (pk_text_starts_with(head, "\xfd\x37zXZ"))
        return PK_XZ;
    /* pzstd starts with a frame that is to be skipped. */
    if (pk_text_starts_with(head, "\x28\xb5\x2f\xfd") || pk_text_starts_with(head, "P*M\x18"))
        return PK_ZSTD;
    return is_bzip2(head) ? PK_BZIP2 : PK_UNCOMPRESSED;
}

enum pk_compression pk_compression_of_path(struct pk_text *path)
{
    for (enum pk_compression compression = PK_GZIP; compression < PK_COMPRESSIONS; compression++)
        if (pk_text_ends_with(*path, FORMATS[compression].ending)) {
            path->length -= strlen(FORMATS[compression].ending);
            return compression;
        }
    return PK_UNCOMPRESSED;
}
