/*
 * A table of names that many threads fill at once. Each name belongs to one of several tables, by
 * its hash, and each of those has a lock. Ids are provisional until the tables are joined.
 */
#ifndef PK_NAMES_SHARDS_H
#define PK_NAMES_SHARDS_H

#include "names/names.h"

struct pk_name_shards {
    struct pk_name_shard *items;
    unsigned count;
};

struct pk_name_shards pk_name_shards_for(unsigned threads);
/* As pk_names_intern_all. Workers start at different shards. */
void pk_name_shards_intern(const struct pk_name_shards *shards, const struct pk_name_entry *entries,
                           size_t count, pk_name *ids, unsigned worker);
/*
 * Releases SHARDS, and moves their names to the empty table INTO. Returns the final ids, to be
 * freed.
 */
pk_name *pk_name_shards_join(struct pk_name_shards *shards, struct pk_names *into);

#endif
