/* The sections in which a binary keeps its coverage mappings. coverage/records.h reads them. */
#ifndef PK_OBJECT_COVERAGE_SECTIONS_H
#define PK_OBJECT_COVERAGE_SECTIONS_H

#include "base/cursor.h"
#include "object/elf_file.h"

enum pk_cov_section_kind { PK_COV_NAMES, PK_COV_PATH_TABLES, PK_COV_RECORDS, PK_COV_SECTION_KINDS };

#define PK_COV_RECORDS_SECTION "__llvm_covfun"

struct pk_cov_section {
    const char *name;
    struct pk_text contents;
    uint64_t offset; /* in its object */
};

/* A program, a library, an object file or a member of an archive. */
struct pk_cov_object {
    const char *path;
    enum pk_byte_order order;
    struct pk_text build_id; /* empty without one */
    PK_VECTOR(struct pk_cov_section) sections[PK_COV_SECTION_KINDS];
};

static inline struct pk_cursor pk_cov_section_cursor(const struct pk_cov_object *object,
                                                     struct pk_cov_section section)
{
    struct pk_cursor in =
        pk_cursor_over(section.contents.start, section.contents.length, object->path, section.name);
    in.origin_offset = section.offset;
    return in;
}

/* The objects of one file that have mappings. They point into it. Starts zeroed. */
struct pk_cov_objects {
    PK_VECTOR(struct pk_cov_object) list;
    pk_elf_files files;
};

/*
 * ARCHITECTURE is NULL, or LLVM's name of the one that the file must be for. OBJECTS needs closing
 * even after a failure.
 */
PK_MUST_USE struct pk_error *pk_cov_objects_open(struct pk_cov_objects *objects, const char *path,
                                                 const char *architecture);
void pk_cov_objects_close(struct pk_cov_objects *objects);

#endif
