/*
 * A hash table from three words to a count. The keys sit in the slots, so an addition, of which a
 * recording makes tens of millions, touches one cache line. A zeroed table is empty.
 */
#ifndef PK_ADDRESS_COUNTS_H
#define PK_ADDRESS_COUNTS_H

#include "address/accounting.h"

struct pk_count {
    uint64_t key[3];
    uint64_t count; /* 0 in a free slot */
};

/* Linear probing, at most a quarter full while it is small and half full after. */
struct pk_counts {
    struct pk_count *items;
    size_t count, mask;
};

/* For a key that is not in the table. */
void pk_counts_insert(struct pk_counts *counts, struct pk_count item);

PK_INLINE size_t pk_counts_hash(uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t mixed = a * 0x9e3779b97f4a7c15 + b * 0xd1b54a32d192ed03 + c * 0x9fb21c651e98df25;
    return (size_t)((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9 >> 32);
}

/* The item with this key, or NULL. Not for a sorted table. */
PK_INLINE struct pk_count *pk_counts_find(const struct pk_counts *counts, uint64_t a, uint64_t b,
                                          uint64_t c)
{
    if (PK_UNLIKELY(!counts->items))
        return NULL;
    for (size_t position = pk_counts_hash(a, b, c);; position++) {
        struct pk_count *item = &counts->items[position & counts->mask];
        if (PK_UNLIKELY(!item->count))
            return NULL;
        if (PK_LIKELY(!((item->key[0] ^ a) | (item->key[1] ^ b) | (item->key[2] ^ c))))
            return item;
    }
}

/* Sums stick at 2^64-1. COUNT is not 0. */
PK_INLINE void pk_counts_add(struct pk_counts *counts, uint64_t a, uint64_t b, uint64_t c,
                             uint64_t count)
{
    struct pk_count *item = pk_counts_find(counts, a, b, c);
    if (PK_LIKELY(item))
        pk_add_to(&item->count, count);
    else
        pk_counts_insert(counts, (struct pk_count){{a, b, c}, count});
}

/* Adds all of OTHER, and leaves that empty. */
void pk_counts_absorb(struct pk_counts *counts, struct pk_counts *other);
/* Makes items[0..count) an array in order of key. Nothing may be added or looked up afterwards. */
void pk_counts_sort(struct pk_counts *counts);
void pk_counts_fini(struct pk_counts *counts);

#endif
