/* One ELF file, and the contents of its sections. */
#ifndef PK_OBJECT_ELF_FILE_H
#define PK_OBJECT_ELF_FILE_H

#include "base/byte_order.h"
#include "base/error.h"
#include "base/text.h"
#include "base/vector.h"

struct Elf_Scn;

/* A zeroed file is closed. */
struct pk_elf_file {
    char *path;
    int fd;
    struct Elf *elf;
    PK_VECTOR(char *) unpacked; /* the contents of the sections that zstd had compressed */
};

/*
 * Fails if any section lies past the end of the file, so a section that seems empty is empty. On
 * failure there is nothing to close.
 */
PK_MUST_USE struct pk_error *pk_elf_open(struct pk_elf_file *file, const char *path);
void pk_elf_close(struct pk_elf_file *file);

typedef PK_VECTOR(struct pk_elf_file) pk_elf_files;

/*
 * Opens an ELF file, or each member of an archive, whose path is then "ARCHIVE(MEMBER)". A member
 * that is neither ELF nor bitcode has no sections. Each of the FILES needs closing, even after a
 * failure, and the first one last.
 */
PK_MUST_USE struct pk_error *pk_elf_open_members(pk_elf_files *files, const char *path);

/* The DWARF sections are most of a file, so they are unpacked apart, and only when needed. */
enum pk_section_group { PK_DWARF_SECTIONS, PK_OTHER_SECTIONS };

/* Decompresses the sections of GROUP in place, for libdw and for pk_elf_contents alike. */
PK_MUST_USE struct pk_error *pk_elf_unpack(struct pk_elf_file *file, enum pk_section_group group);
/* Whether zstd has compressed some section that is not yet unpacked. */
bool pk_elf_has_zstd(const struct pk_elf_file *file);

/* The functions below treat a closed file as one without sections. */

/* Raw bytes; empty if the file has no build id. */
struct pk_text pk_elf_build_id(const struct pk_elf_file *file);
enum pk_byte_order pk_elf_byte_order(const struct pk_elf_file *file);
bool pk_elf_has_dwarf(const struct pk_elf_file *file);
/* The section called NAME, if the file has its contents; else NULL. */
struct Elf_Scn *pk_elf_section(const struct pk_elf_file *file, const char *name);
struct pk_text pk_elf_section_name(const struct pk_elf_file *file, struct Elf_Scn *section);
/* Empty for NULL, and for a section that takes no room in the file. */
struct pk_text pk_elf_contents(struct Elf_Scn *section);

#endif
