/* What a writer must know about a settled profile before its first byte. One walk finds it all. */
#ifndef PK_SAMPLEPROF_FORMATS_USAGE_H
#define PK_SAMPLEPROF_FORMATS_USAGE_H

#include <stdatomic.h>

#include "sampleprof/model/profile.h"

/* Where a name is used. */
enum pk_role {
    PK_AS_FUNCTION = 1 << 0, /* the last frame, in a context profile */
    PK_AS_CALLER = 1 << 1,
    PK_AS_INLINEE = 1 << 2,
    PK_AS_TARGET = 1 << 3,
    PK_AS_VTABLE = 1 << 4,
};

/* What some formats cannot hold. */
enum pk_profile_feature {
    PK_HAS_VTABLES = 1 << 0,
    PK_HAS_ATTRIBUTES = 1 << 1,
    PK_HAS_INLINEE_METADATA = 1 << 2,
    PK_HAS_HASHES = 1 << 3,
    PK_HAS_WIDE_SITES = 1 << 4,          /* an inlinee's offset is past 16 bits */
    PK_HAS_WIDE_DISCRIMINATORS = 1 << 5, /* past 16 bits */
    /* These no format holds; converting the layout can bring them about. */
    PK_HAS_EXCESS_DEPTH = 1 << 6,
    PK_HAS_WIDE_LINES = 1 << 7,
};

struct pk_profile_usage {
    atomic_uchar *roles; /* of each name; 0 if unused */
    unsigned features;
    /*
     * Writers encode the functions in pieces of similar size, one piece to a thread. This has the
     * index of each piece's first function, and then the number of functions.
     */
    PK_VECTOR(size_t) pieces;
};

struct pk_profile_usage pk_profile_usage_of(const struct pk_profile *profile);
void pk_profile_usage_fini(struct pk_profile_usage *usage);

/* A file's name table: the names used in ROLES, in name order. */
struct pk_name_table {
    PK_VECTOR(pk_name) names;
    uint32_t *index_of; /* by pk_name */
};

struct pk_name_table pk_name_table_of(const struct pk_profile *profile,
                                      const struct pk_profile_usage *usage, unsigned roles);
void pk_name_table_fini(struct pk_name_table *table);

#endif
