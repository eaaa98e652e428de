/*
 * clang takes a function for one that never ran if the symbol list has its name and no record
 * mentions it. So a name must leave the list when an edit takes its record or its last mention.
 */
#ifndef PK_SAMPLEPROF_SYMBOL_LIST_H
#define PK_SAMPLEPROF_SYMBOL_LIST_H

#include "sampleprof/model/profile.h"

struct pk_mention {
    struct pk_name_entry name; /* points into the profile's names */
    pk_name id;                /* that it had then */
    bool has_record;           /* as a function, or as the last frame of a context */
};

typedef PK_VECTOR(struct pk_mention) pk_mentions;

/* Before the edits. Does nothing without a symbol list, or if MENTIONS are listed already. */
void pk_list_mentions(pk_mentions *mentions, const struct pk_profile *profile);
/* After them. Returns whether the symbol list has changed. */
bool pk_prune_symbol_list(struct pk_profile *profile, const pk_mentions *before);

/* Adds the names in the file PATH, one a line. */
PK_MUST_USE struct pk_error *pk_read_symbol_list(struct pk_profile *profile, const char *path);

#endif
