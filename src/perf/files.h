/* The files that a recording maps, and which of them is the binary being profiled. */
#ifndef PK_PERF_FILES_H
#define PK_PERF_FILES_H

#include "address/profiled_binary.h"
#include "base/arena.h"
#include "base/error.h"
#include "base/index.h"
#include "base/text.h"
#include "base/vector.h"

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

PK_ID_TYPE(pk_file_id);

enum pk_file_match { PK_FILE_OTHER, PK_FILE_OTHER_BUILD, PK_FILE_PROFILED };

struct pk_mapped_file {
    struct pk_text path; /* NUL-terminated */
    struct pk_recorded_id build_id;
    enum pk_file_match match;
    bool is_mapped;   /* rather than only listed with its build id */
    uint64_t samples; /* whose ip is in it */
};

/* Starts zeroed but for the first two fields. */
struct pk_mapped_files {
    const struct pk_profiled_binary *binary; /* NULL if there is none */
    bool ignore_build_id;

    PK_VECTOR(struct pk_mapped_file) list;
    struct pk_index index; /* by path, and build id if the mapping came with one */
    struct pk_arena arena;
    char *resolved_path; /* the binary's path with links followed, as the kernel reports it */
};

/* Adds the mapped file at PATH to the list, if it is new. BUILD_ID may be NULL. */
pk_file_id pk_files_intern(struct pk_mapped_files *files, struct pk_text path,
                           const struct pk_recorded_id *build_id);
/* Sets the id for the mappings of PATH that have none. Returns whether the file's match changed. */
bool pk_files_set_build_id(struct pk_mapped_files *files, struct pk_text path,
                           const struct pk_recorded_id *build_id);
/* Fails if the only files with the profiled binary's name are other builds. */
PK_MUST_USE struct pk_error *pk_files_check_builds(const struct pk_mapped_files *files);
void pk_files_fini(struct pk_mapped_files *files);

bool pk_is_kernel_image(struct pk_text path);
struct pk_id_text pk_recorded_id_text(const struct pk_recorded_id *build_id);

#endif
