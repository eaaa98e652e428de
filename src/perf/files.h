/*
 * The files that a recording maps, and which of them are the binaries being profiled. A build id
 * decides where both sides have one, and otherwise the name does. identity.h judges afterwards
 * whether that was enough.
 */
#ifndef PK_PERF_FILES_H
#define PK_PERF_FILES_H

#include "base/arena.h"
#include "base/text.h"
#include "base/vector.h"
#include "perf/binaries.h"

#define PK_KERNEL_PATH "[kernel.kallsyms]"

/* perf records at most this many bytes of a build id. */
enum { PK_MAX_BUILD_ID = 20 };

struct pk_recorded_id {
    uint8_t size; /* 0 if unknown */
    uint8_t bytes[PK_MAX_BUILD_ID];
};

struct pk_id_text {
    char text[2 * PK_MAX_BUILD_ID + 1];
};

/* What tells apart the files that have had one path. Each field is 0 where it is unknown. */
struct pk_inode {
    uint64_t device, number, generation;
};

PK_ID_TYPE(pk_file_id);

/* Why a file is taken for a binary, from the weakest reason up. */
enum pk_file_match {
    PK_FILE_OTHER,
    PK_FILE_OTHER_BUILD, /* it only has the binary's name */
    PK_FILE_SAME_NAME,
    PK_FILE_SAME_PATH,
    PK_FILE_SAME_ID,
};

struct pk_mapped_file {
    struct pk_text path; /* NUL-terminated */
    struct pk_recorded_id build_id;
    enum pk_file_match match;
    pk_binary_id binary; /* PK_NONE for PK_FILE_OTHER */
    /* Those that were mapped without a build id, oldest first. Only kept for a profiled file. */
    PK_VECTOR(struct pk_inode) inodes;
    pk_file_id excluded; /* stands for the mappings that are excluded; PK_NONE until one is */
    bool is_mapped;      /* rather than only listed with its build id */
    uint64_t samples;    /* whose ip is in it */
    uint64_t chosen;     /* of those, the ones of the chosen events and processes */
};

/* Mappings of a path that an earlier reading has shown not to be of the binary. */
struct pk_exclusion {
    char *path;
    struct pk_inode spared; /* the one inode not excluded; its number is 0 if there is none */
};

typedef PK_VECTOR(struct pk_exclusion) pk_exclusions;

/* Starts zeroed but for the first three fields. */
struct pk_mapped_files {
    struct pk_binaries binaries;
    bool ignore_build_id;
    const pk_exclusions *exclusions; /* may be NULL */

    PK_VECTOR(struct pk_mapped_file) list;
    struct pk_index index; /* by path, and build id if the mapping came with one */
    struct pk_arena arena;
};

/* Adds the mapped file at PATH to the list, if it is new. BUILD_ID and INODE may be NULL. */
pk_file_id pk_files_intern(struct pk_mapped_files *files, struct pk_text path,
                           const struct pk_recorded_id *build_id, const struct pk_inode *inode);
/* Sets the id for the mappings of PATH that have none. Returns whether the file's match changed. */
bool pk_files_set_build_id(struct pk_mapped_files *files, struct pk_text path,
                           const struct pk_recorded_id *build_id);
void pk_files_fini(struct pk_mapped_files *files);

static inline bool pk_file_is_profiled(const struct pk_mapped_file *file)
{
    return file->match >= PK_FILE_SAME_NAME;
}

bool pk_same_inode(struct pk_inode a, struct pk_inode b);
bool pk_is_kernel_image(struct pk_text path);
struct pk_recorded_id pk_id_of_binary(const struct pk_profiled_binary *binary);
struct pk_id_text pk_recorded_id_text(const struct pk_recorded_id *build_id);
/* Reads as many pairs of hexadecimal digits as TEXT starts with. */
struct pk_recorded_id pk_parse_recorded_id(struct pk_text text);

#endif
