#include "load/foreign.h"

#include "base/lines.h"
#include "sampleprof/formats/llvm_binary.h"

static const char INSTRUMENTATION[] =
    "an instrumentation profile is not supported: profkit reads sample profiles only; use "
    "llvm-profdata for it";

static const struct {
    struct pk_text magic;
    const char *description;
} SIGNATURES[] = {
    {PK_TEXT("\xfflprofi\x81"), INSTRUMENTATION},
    {PK_TEXT("\x81rforpl\xff"), INSTRUMENTATION},
    {PK_TEXT("\x81Rforpl\xff"), INSTRUMENTATION},
    {PK_TEXT("\x81rforpm\xff"), "a memory profile is not supported: use llvm-profdata for it"},
    {PK_TEXT("\177ELF"), "an ELF binary, not a profile"},
    {PK_TEXT("gcda"), "a big-endian gcov file, which is not supported"},
    {PK_TEXT("version https://git-lfs"), "a Git LFS pointer; fetch the profile with git lfs pull"},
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
    for (size_t i = 0; i < PK_COUNT(SIGNATURES); i++)
        if (pk_text_has_prefix(head, SIGNATURES[i].magic))
            return SIGNATURES[i].description;
    if (pk_encoding_fault(head))
        return pk_encoding_fault(head);
    if (head.length > 1 && head.length < PK_MAGIC_BYTES &&
        memcmp(head.start + 1, &PK_EXT_MAGIC[1], head.length - 1) == 0)
        return "offset 0x0: truncated inside the magic number of a binary profile";
    if (memchr(head.start, '\0', head.length) && !memchr(head.start, '\n', strlen(head.start)))
        return "offset 0x0: not a sample profile: binary data with an unknown magic number";
    return is_instrumentation_text(head) ? INSTRUMENTATION : NULL;
}
