/* Finds the binaries below a folder, such as a build's output or Android's "symbols". */
#ifndef PK_OBJECT_BINARY_FOLDER_H
#define PK_OBJECT_BINARY_FOLDER_H

#include "base/error.h"
#include "base/log.h"
#include "names/names.h"

/* The best files of one build. Their paths belong to the list. */
struct pk_found_binary {
    char *path;        /* has the code; NULL if only a debug file was found */
    char *debug_path;  /* has the DWARF; may be NULL, or equal to the path */
    char *mapped_path; /* has coverage mappings; the same holds */
};

/* Starts zeroed. */
struct pk_found_binaries {
    struct pk_names build_ids;
    PK_VECTOR(struct pk_found_binary) list; /* in the order of the build ids */
};

/*
 * Adds each executable, shared object and debug file that has a build id. Any other file is passed
 * over, with a warning if it is an ELF file that cannot be read.
 */
PK_MUST_USE struct pk_error *pk_find_binaries(struct pk_found_binaries *found, const char *folder,
                                              struct pk_log *log);

static inline void pk_found_binaries_fini(struct pk_found_binaries *found)
{
    for (size_t i = 0; i < found->list.count; i++) {
        free(found->list.items[i].path);
        free(found->list.items[i].debug_path);
        free(found->list.items[i].mapped_path);
    }
    pk_vector_fini(&found->list);
    pk_names_fini(&found->build_ids);
}

#endif
