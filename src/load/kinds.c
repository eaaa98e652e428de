#include "load/kinds.h"

#include "base/lines.h"
#include "bolt/kind.h"
#include "perf/kind.h"
#include "sampleprof/kind.h"

const struct pk_kind *const pk_kinds[] = {
    &pk_sampleprof_kind,
    &pk_bolt_kind,
    &pk_recording_kind,
    NULL,
};

#define ELF_MAGIC "\177ELF"

static const char INSTRUMENTATION[] =
    "an instrumentation profile is not supported: profkit reads sample and BOLT profiles; use "
    "llvm-profdata for it";

/* Files that people pass by mistake. */
static const struct {
    struct pk_text magic;
    const char *description;
} SIGNATURES[] = {
    {PK_LITERAL("\xfflprofi\x81"), INSTRUMENTATION},
    {PK_LITERAL("\x81rforpl\xff"), INSTRUMENTATION},
    {PK_LITERAL("\x81Rforpl\xff"), INSTRUMENTATION},
    {PK_LITERAL("\x81rforpm\xff"), "a memory profile is not supported: use llvm-profdata for it"},
    {PK_LITERAL(ELF_MAGIC), "an ELF binary, not a profile"},
    {PK_LITERAL("gcda"), "a big-endian gcov file, which is not supported"},
    {PK_LITERAL("version https://git-lfs"),
     "a Git LFS pointer; fetch the profile with git lfs pull"},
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

static const char *describe_foreign_file(struct pk_text head)
{
    for (size_t i = 0; i < PK_COUNT(SIGNATURES); i++)
        if (pk_text_has_prefix(head, SIGNATURES[i].magic))
            return SIGNATURES[i].description;
    if (pk_encoding_fault(head))
        return pk_encoding_fault(head);
    if (memchr(head.start, '\0', head.length) && !memchr(head.start, '\n', strlen(head.start)))
        return "offset 0x0: not a profile: binary data with an unknown magic number";
    return is_instrumentation_text(head) ? INSTRUMENTATION : NULL;
}

struct pk_file_type pk_file_type_of(struct pk_text head)
{
    struct pk_file_type type = {0};
    for (const struct pk_kind *const *kind = pk_kinds; *kind && type.likeness < PK_MATCHES;
         kind++) {
        enum pk_likeness likeness = (*kind)->sniff(head);
        if (likeness > type.likeness)
            type = (struct pk_file_type){.kind = *kind, .likeness = likeness};
    }
    const char *foreign = type.likeness == PK_MATCHES ? NULL : describe_foreign_file(head);
    if (foreign && (!type.kind || pk_encoding_fault(head)))
        type = (struct pk_file_type){.is_elf = pk_text_starts_with(head, ELF_MAGIC),
                                     .foreign = foreign};
    return type;
}
