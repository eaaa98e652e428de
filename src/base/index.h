/*
 * A hash index over items that the caller keeps in an array: it maps a hash to the ids that may
 * have it, and the caller compares. A zeroed index is empty.
 *
 *     struct pk_lookup lookup = pk_index_lookup(index, hash);
 *     for (uint32_t id; pk_lookup_next(&lookup, &id);)
 *         if (equal(items[id], key))
 *             return id;
 *     pk_index_add(index, hash, new_id);
 */
#ifndef PK_BASE_INDEX_H
#define PK_BASE_INDEX_H

#include "base/arena.h"

/* No id. */
#define PK_NONE UINT32_MAX

/*
 * Declares TYPE for the ids of one table: 32 bits, dense from 0, and able to hold PK_NONE. The type
 * is an enum because the compiler then warns when an id of another table is used in its place.
 */
#define PK_ID_TYPE(type) __extension__ typedef enum { type##_range = PK_NONE } type

struct pk_index_slot {
    _Alignas(uint64_t) uint32_t hash;
    uint32_t id_plus_one; /* 0 in a free slot */
};

/* Linear probing, at most half full. */
struct pk_index {
    struct pk_index_slot *slots;
    size_t mask, count;
};

struct pk_lookup {
    const struct pk_index *index;
    size_t position;
    uint32_t hash;
};

void pk_index_add(struct pk_index *index, uint32_t hash, uint32_t id);
/* Makes room for COUNT ids in all. */
void pk_index_reserve(struct pk_index *index, size_t count);
/*
 * For very many small indexes: moves an empty one, or one that was moved before, to room for COUNT
 * ids in ARENA. It must get no more than that, and needs no pk_index_fini.
 */
void pk_index_move(struct pk_index *index, size_t count, struct pk_arena *arena);
/* Leaves the index empty and usable. */
void pk_index_fini(struct pk_index *index);

uint64_t pk_hash_bytes(const void *bytes, size_t size);

/* Cheaper than pk_hash_pair, for a digest whose bits are all used. */
static inline uint64_t pk_mix_pair(uint64_t a, uint64_t b)
{
    pk_u128 product = (pk_u128)(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xd1b54a32d192ed03);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t pk_hash_pair(uint64_t a, uint64_t b)
{
    uint64_t mixed = pk_mix_pair(a, b) * 0x9fb21c651e98df25;
    return mixed ^ mixed >> 32;
}

static inline struct pk_lookup pk_index_lookup(const struct pk_index *index, uint32_t hash)
{
    return (struct pk_lookup){.index = index, .position = hash, .hash = hash};
}

/* Starts to fetch the memory that a lookup or an addition of HASH will need. */
PK_INLINE void pk_index_prefetch(const struct pk_index *index, uint32_t hash)
{
    if (index->slots)
        __builtin_prefetch(&index->slots[hash & index->mask]);
}

static inline bool pk_lookup_next(struct pk_lookup *lookup, uint32_t *id)
{
    if (!lookup->index->slots)
        return false;
    for (;;) {
        struct pk_index_slot slot = lookup->index->slots[lookup->position++ & lookup->index->mask];
        if (!slot.id_plus_one)
            return false;
        if (slot.hash == lookup->hash) {
            *id = slot.id_plus_one - 1;
            return true;
        }
    }
}

/*
 * The same, but when no id is left, adds OWN. Threads may do this at once to an index that has room
 * for all their ids. They do not count those, so the index can afterwards only be searched.
 */
static inline bool pk_lookup_next_or_add(struct pk_lookup *lookup, uint32_t own, uint32_t *id)
{
    struct pk_index_slot added = {lookup->hash, own + 1};
    for (;;) {
        struct pk_index_slot slot = {0},
                             *place =
                                 &lookup->index->slots[lookup->position++ & lookup->index->mask];
        if (__atomic_compare_exchange(place, &slot, &added, false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED))
            return false;
        if (slot.hash == lookup->hash) {
            *id = slot.id_plus_one - 1;
            return true;
        }
    }
}

#endif
