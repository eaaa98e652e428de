/*
 * The names of a binary's source files. DWARF refers to a file by its number in the header of a
 * unit's line table. libdw reads that header only with the whole table, and so fails for the
 * reasons that line_table.h gives.
 */
#ifndef PK_OBJECT_SOURCE_FILES_H
#define PK_OBJECT_SOURCE_FILES_H

#include <elfutils/libdw.h>

#include "base/arena.h"
#include "base/table.h"
#include "object/binary.h"

struct pk_source_files {
    struct pk_text lines, line_strings, strings; /* .debug_line, .debug_line_str and .debug_str */
    PK_TABLE(struct pk_file_list) lists;         /* those that have been asked for */
    struct pk_arena arena;
};

/* The binary's units must be open (units.h). */
struct pk_source_files pk_source_files_of(const struct pk_binary *binary);
void pk_source_files_fini(struct pk_source_files *files);

/* The path of the file that declares DIE, which is of DWARF. NULL if that is missing or damaged. */
const char *pk_declaring_file(struct pk_source_files *files, Dwarf *dwarf, Dwarf_Die *die);

#endif
