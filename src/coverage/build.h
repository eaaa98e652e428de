/*
 * The functions of a set of binaries, before any profile is seen. Test programs link the same
 * libraries, so most records repeat. A repeat is known by a digest of its bytes and is never
 * decoded, and a binary is closed as soon as its new records are copied.
 */
#ifndef PK_COVERAGE_BUILD_H
#define PK_COVERAGE_BUILD_H

#include "coverage/decode.h"
#include "object/coverage_sections.h"

struct pk_cov_function {
    struct pk_text name; /* NUL-terminated, and without a whole path before it */
    uint64_t name_hash;  /* of the name that profiles have */
    uint64_t hash;
    uint64_t identity;  /* a digest of the name and the paths; a report has one function of each */
    const char *binary; /* the first that has it */
    enum pk_cov_presence presence;
    struct pk_cov_mapping mapping;
};

/* Starts zeroed. */
struct pk_cov_build {
    PK_VECTOR(struct pk_cov_function) functions; /* by binary, then by record */
    struct pk_names paths;
    struct pk_names build_ids; /* of the binaries that have mappings, as raw bytes */
    pk_strings unmapped;       /* the binaries that have none */
    size_t binary_count;
    struct pk_arena arena;
};

struct pk_cov_build_options {
    pk_strings binaries;
    pk_strings architectures;       /* of the first binaries; the others may be for any */
    const char *compilation_folder; /* in place of the one that the binaries name; or NULL */
    unsigned threads;
};

/* BUILD needs releasing even after a failure. */
PK_MUST_USE struct pk_error *pk_cov_build_read(struct pk_cov_build *build,
                                               const struct pk_cov_build_options *options);
/* The same for one object that is in memory. */
PK_MUST_USE struct pk_error *pk_cov_build_of_object(struct pk_cov_build *build,
                                                    const struct pk_cov_object *object);
void pk_cov_build_fini(struct pk_cov_build *build);

#endif
