#include "load/kinds.h"

#include "base/lines.h"
#include "bolt/kind.h"
#include "instrprof/formats/text.h"
#include "instrprof/kind.h"
#include "perf/kind.h"
#include "sampleprof/kind.h"

const struct pk_kind *const pk_kinds[] = {
    &pk_sampleprof_kind, &pk_bolt_kind, &pk_recording_kind, &pk_instrprof_kind, NULL,
};

#define ELF_MAGIC "\177ELF"

/* Files that people pass by mistake. */
static const struct {
    struct pk_text magic;
    const char *description;
} SIGNATURES[] = {
    {PK_LITERAL("\x81rforpm\xff"), PK_NO_MEMPROF},
    {PK_LITERAL(ELF_MAGIC), "an ELF binary, not a profile"},
    {PK_LITERAL("gcda"), "a big-endian gcov file, which is not supported"},
    {PK_LITERAL("version https://git-lfs"),
     "a Git LFS pointer; fetch the profile with git lfs pull"},
};

/* In either syntax, the first two lines that are no comments tell. */
static bool is_for_propeller(struct pk_text head)
{
    struct pk_text lines[2] = {0};
    size_t count = 0;
    for (struct pk_text line; count < PK_COUNT(lines) && pk_text_next_field(&head, '\n', &line);) {
        lines[count] = pk_text_trim(pk_text_skip_bom(line));
        count += lines[count].length && lines[count].start[0] != '#';
    }
    if (count < PK_COUNT(lines))
        return false;
    if (pk_text_equal(lines[0], pk_text_of("v1")))
        return pk_text_starts_with(lines[1], "f ") || pk_text_starts_with(lines[1], "m ");
    return lines[0].start[0] == '!' && pk_text_starts_with(lines[1], "!!");
}

static bool is_tar(struct pk_text head)
{
    enum { MAGIC_OFFSET = 257 };
    return head.length > MAGIC_OFFSET && !head.start[MAGIC_OFFSET - 1] &&
           pk_text_starts_with(pk_text_between(head.start + MAGIC_OFFSET, pk_text_end(head)),
                               "ustar");
}

static const char *describe_foreign_file(struct pk_text head)
{
    for (size_t i = 0; i < PK_COUNT(SIGNATURES); i++)
        if (pk_text_has_prefix(head, SIGNATURES[i].magic))
            return SIGNATURES[i].description;
    if (is_tar(head))
        return "a tar archive; extract it, and name its folder";
    if (pk_encoding_fault(head))
        return pk_encoding_fault(head);
    if (memchr(head.start, '\0', head.length) && !memchr(head.start, '\n', strlen(head.start)))
        return "offset 0x0: not a profile: binary data with an unknown magic number";
    return NULL;
}

struct pk_file_type pk_file_type_of(struct pk_text head)
{
    if (pk_is_surely_instrprof(head))
        return (struct pk_file_type){.kind = &pk_instrprof_kind, .likeness = PK_MATCHES};
    if (is_for_propeller(head))
        return (struct pk_file_type){
            .foreign = "a Propeller profile, which holds an order of blocks and no counts; give "
                       "all the recordings to one profkit generate --format=propeller"};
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
