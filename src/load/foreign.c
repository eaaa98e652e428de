#include "load/foreign.h"

#include "sampleprof/formats/llvm_binary.h"

#define MAGIC(bytes)                                                                               \
    {                                                                                              \
        bytes, sizeof(bytes) - 1                                                                   \
    }
#define COMPRESSED(kind, tool)                                                                     \
    "compressed with " kind "; unpack it first, or pass it as <(" tool " FILE)"

static const char INSTRUMENTATION[] =
    "an instrumentation profile is not supported: profkit reads sample profiles only; use "
    "llvm-profdata for it";
static const char UTF_16[] = "UTF-16 text; convert it with iconv -f UTF-16 -t UTF-8";
static const char UTF_32[] = "UTF-32 text; convert it with iconv -f UTF-32 -t UTF-8";

static const struct {
    struct pk_text magic;
    const char *description;
} SIGNATURES[] = {
    {MAGIC("\x1f\x8b"), COMPRESSED("gzip", "zcat")},
    {MAGIC("\xfd\x37zXZ"), COMPRESSED("xz", "xzcat")},
    {MAGIC("\x28\xb5\x2f\xfd"), COMPRESSED("zstd", "zstdcat")},
    {MAGIC("\x04\x22\x4d\x18"), COMPRESSED("lz4", "lz4cat")},
    {MAGIC("BZh"), COMPRESSED("bzip2", "bzcat")},
    {MAGIC("PK\3\4"), COMPRESSED("zip", "unzip -p")},
    {MAGIC("\xff\xfe\0\0"), UTF_32},
    {MAGIC("\0\0\xfe\xff"), UTF_32},
    {MAGIC("\xff\xfe"), UTF_16},
    {MAGIC("\xfe\xff"), UTF_16},
    {MAGIC("\xfflprofi\x81"), INSTRUMENTATION},
    {MAGIC("\x81rforpl\xff"), INSTRUMENTATION},
    {MAGIC("\x81Rforpl\xff"), INSTRUMENTATION},
    {MAGIC("\x81rforpm\xff"), "a memory profile is not supported: use llvm-profdata for it"},
    {MAGIC("\177ELF"), "an ELF binary, not a profile"},
    {MAGIC("gcda"), "a big-endian gcov file, which is not supported"},
    {MAGIC("version https://git-lfs"), "a Git LFS pointer; fetch the profile with git lfs pull"},
};

/* llvm-profdata's text form has ":ir" and the like at the top, and labels its numbers. */
static bool is_instrumentation_text(struct pk_text head)
{
    struct pk_text line;
    uint64_t number;
    for (size_t seen = 0; seen < 2 && pk_text_next_line(&head, &line);) {
        line = pk_text_trim(line);
        if (line.length == 0 || line.start[0] == '#')
            continue;
        if (seen++ == 0 ? line.start[0] == ':' && line.length > 1 && !pk_is_digit(line.start[1])
                        : pk_text_to_u64(line, &number))
            return true;
    }
    return false;
}

const char *pk_describe_foreign_file(struct pk_text head)
{
    for (size_t i = 0; i < PK_COUNT(SIGNATURES); i++) {
        struct pk_text magic = SIGNATURES[i].magic;
        if (head.length >= magic.length && memcmp(head.start, magic.start, magic.length) == 0)
            return SIGNATURES[i].description;
    }
    if (head.length >= 4 && !head.start[0] != !head.start[1] && !head.start[0] == !head.start[2] &&
        !head.start[1] == !head.start[3])
        return UTF_16;
    if (head.length > 1 && head.length < PK_MAGIC_BYTES &&
        memcmp(head.start + 1, &PK_EXT_MAGIC[1], head.length - 1) == 0)
        return "offset 0x0: truncated inside the magic number of a binary profile";
    if (memchr(head.start, '\0', head.length) && !memchr(head.start, '\n', strlen(head.start)))
        return "offset 0x0: not a sample profile: binary data with an unknown magic number";
    return is_instrumentation_text(head) ? INSTRUMENTATION : NULL;
}
