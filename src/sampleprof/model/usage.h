/* What a writer must know about a settled profile before its first byte. One walk finds it all. */
#ifndef PK_SAMPLEPROF_MODEL_USAGE_H
#define PK_SAMPLEPROF_MODEL_USAGE_H

#include "sampleprof/model/profile.h"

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
