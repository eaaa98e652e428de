/* What a profile uses, which a writer must know before its first byte. */
#ifndef PK_SAMPLEPROF_MODEL_USAGE_H
#define PK_SAMPLEPROF_MODEL_USAGE_H

#include "sampleprof/model/findings.h"
#include "sampleprof/model/profile.h"

struct pk_profile_usage {
    uint8_t *roles; /* of each name; 0 if unused */
    unsigned features;
};

/* PROFILE is settled. */
struct pk_profile_usage pk_profile_usage_of(const struct pk_profile *profile);
void pk_profile_usage_fini(struct pk_profile_usage *usage);

/* The features of all that is inside the functions. */
unsigned pk_profile_body_features(const struct pk_profile *profile);
/* Whether a count has stuck at 2^64-1, or will when the packed bodies are added up. */
bool pk_profile_saturates(const struct pk_profile *profile);

/* A file's name table: the names used in ROLES, in name order. */
struct pk_name_table {
    PK_VECTOR(pk_name) names;
    uint32_t *index_of; /* by pk_name */
};

struct pk_name_table pk_name_table_of(const struct pk_profile *profile,
                                      const struct pk_profile_usage *usage, unsigned roles);
void pk_name_table_fini(struct pk_name_table *table);

#endif
