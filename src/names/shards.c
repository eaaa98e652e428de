#include "names/shards.h"

#include <pthread.h>

enum { MAX_SHARDS = 32 };

struct pk_name_shard {
    pthread_mutex_t lock;
    struct pk_names names;
    PK_CACHE_LINE_GAP;
};

struct pk_name_shards pk_name_shards_for(unsigned threads)
{
    unsigned count = PK_MIN(threads, (unsigned)MAX_SHARDS);
    struct pk_name_shards shards = {pk_alloc_zeroed(count, sizeof *shards.items), count};
    for (unsigned i = 0; i < count; i++)
        pthread_mutex_init(&shards.items[i].lock, NULL);
    return shards;
}

/* By the upper bits of the hash, since an index goes by the lower ones. */
static unsigned shard_of(const struct pk_name_shards *shards, const struct pk_name_entry *entry)
{
    return (unsigned)((uint64_t)entry->text_hash * shards->count >> 32);
}

static pk_name provisional_id(const struct pk_name_shards *shards, unsigned shard, size_t own_id)
{
    return (pk_name)(own_id * shards->count + shard);
}

void pk_name_shards_intern(const struct pk_name_shards *shards, const struct pk_name_entry *entries,
                           size_t count, pk_name *ids, unsigned worker)
{
    size_t starts[MAX_SHARDS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[shard_of(shards, &entries[i])]++;
    for (unsigned shard = 0; shard < shards->count; shard++)
        starts[shard + 1] += starts[shard];
    struct pk_name_entry *grouped = pk_alloc(count, sizeof *grouped);
    pk_name *own_ids = pk_alloc(count, sizeof *own_ids);
    for (size_t i = count; i-- > 0;) {
        ids[i] =
            (pk_name)--starts[shard_of(shards, &entries[i])]; /* for now, its place in the group */
        grouped[ids[i]] = entries[i];
    }
    for (unsigned turn = 0; turn < shards->count; turn++) {
        unsigned shard = (worker + turn) % shards->count;
        struct pk_name_shard *table = &shards->items[shard];
        pthread_mutex_lock(&table->lock);
        pk_names_intern_all(&table->names, grouped + starts[shard],
                            starts[shard + 1] - starts[shard], own_ids + starts[shard]);
        pthread_mutex_unlock(&table->lock);
    }
    for (size_t i = 0; i < count; i++)
        ids[i] = provisional_id(shards, shard_of(shards, &entries[i]), own_ids[ids[i]]);
    free(own_ids);
    free(grouped);
}

pk_name *pk_name_shards_join(struct pk_name_shards *shards, struct pk_names *into)
{
    assert(!pk_names_count(into));
    size_t all = 0, most = 0;
    for (unsigned shard = 0; shard < shards->count; shard++) {
        all += pk_names_count(&shards->items[shard].names);
        most = PK_MAX(most, pk_names_count(&shards->items[shard].names));
    }
    pk_name *map = pk_alloc(most * shards->count, sizeof *map);
    pk_vector_reserve(&into->entries, all);
    for (unsigned shard = 0; shard < shards->count; shard++) {
        struct pk_names *names = &shards->items[shard].names;
        for (size_t i = 0; i < pk_names_count(names); i++)
            map[provisional_id(shards, shard, i)] = (pk_name)(into->entries.count + i);
        pk_vector_append(&into->entries, names->entries.items, names->entries.count);
        into->hash_count += names->hash_count;
        pk_arena_adopt(&into->arena, &names->arena);
        pk_names_fini(names);
        pthread_mutex_destroy(&shards->items[shard].lock);
    }
    free(shards->items);
    *shards = (struct pk_name_shards){0};
    return map;
}
