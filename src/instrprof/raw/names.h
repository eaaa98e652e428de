/*
 * The names of a raw profile's records. Inflating and hashing them would be most of the work, but
 * every program that links an object file has that file's chunk of names. So a cache keeps the
 * chunks, by a digest of their stored bytes.
 */
#ifndef PK_INSTRPROF_RAW_NAMES_H
#define PK_INSTRPROF_RAW_NAMES_H

#include <pthread.h>

#include "base/arena.h"
#include "base/cursor.h"
#include "base/table.h"

/* A name ends, with its NUL, where the next one in its chunk starts. */
struct pk_raw_name {
    uint64_t hash;
    const char *start;
};

static inline struct pk_text pk_raw_name_text(const struct pk_raw_name *name)
{
    return pk_text_between(name->start, name[1].start - 1);
}

struct pk_name_chunk {
    uint64_t key; /* the digest */
    const struct pk_raw_name *names;
    size_t count;
};

/* Any thread may use it. */
struct pk_name_cache {
    pthread_mutex_t lock;
    PK_TABLE(struct pk_name_chunk) chunks;
    struct pk_arena arena;
};

void pk_name_cache_init(struct pk_name_cache *cache);
void pk_name_cache_fini(struct pk_name_cache *cache);

/* The names of one profile. Starts zeroed. */
struct pk_raw_names {
    bool are_cached; /* all of them, so that they last as long as the cache */
    PK_VECTOR(const struct pk_raw_name *) all;
    size_t next;           /* after the one that was found last */
    struct pk_index index; /* empty until it is needed */
};

/* Reads all of IN. New names go to SPILL once CACHE is full. Release NAMES even on failure. */
PK_MUST_USE struct pk_error *pk_read_raw_names(struct pk_raw_names *names, struct pk_cursor in,
                                               struct pk_name_cache *cache, struct pk_arena *spill,
                                               unsigned threads);
void pk_raw_names_fini(struct pk_raw_names *names);

const struct pk_raw_name *pk_raw_names_search(struct pk_raw_names *names, uint64_t hash);

/* NULL if there is none. Records mostly come in the order of their names. */
static inline const struct pk_raw_name *pk_raw_names_find(struct pk_raw_names *names, uint64_t hash)
{
    if (names->next < names->all.count && names->all.items[names->next]->hash == hash)
        return names->all.items[names->next++];
    return pk_raw_names_search(names, hash);
}

#endif
