/*
 * A vector whose items can also be found by key. The key is the first field of an item, is named
 * "key", and is made of whole 64-bit words without padding. An item's id is its place in the
 * vector. A zeroed table is empty.
 *
 *     uint32_t id = pk_table_find(&table, &key);
 *     if (id == PK_NONE)
 *         id = pk_table_add(&table, ((struct item){.key = key}));
 */
#ifndef PK_BASE_TABLE_H
#define PK_BASE_TABLE_H

#include <string.h>

#include "base/index.h"
#include "base/vector.h"

#define PK_TABLE(type)                                                                             \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count, capacity;                                                                    \
        struct pk_index index;                                                                     \
    }

PK_INLINE uint32_t pk_hash_key(const void *key, size_t size)
{
    assert(size % sizeof(uint64_t) == 0);
    uint64_t hash = 0;
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char *)key + at, sizeof word);
        hash = pk_hash_pair(word, hash);
    }
    return (uint32_t)hash;
}

PK_INLINE uint32_t pk_index_find_key(const struct pk_index *index, const void *items,
                                     size_t item_size, const void *key, size_t key_size)
{
    struct pk_lookup lookup = pk_index_lookup(index, pk_hash_key(key, key_size));
    for (uint32_t id; pk_lookup_next(&lookup, &id);) {
        assert(items);
        if (memcmp((const char *)items + id * item_size, key, key_size) == 0)
            return id;
    }
    return PK_NONE;
}

/* The id of the item whose key is *WANTED, or PK_NONE. */
#define pk_table_find(table, wanted)                                                               \
    pk_index_find_key(&(table)->index, (table)->items, sizeof *(table)->items, wanted,             \
                      sizeof(table)->items->key)

/* Appends ITEM, whose key is new, and gives its id. Evaluating ITEM must not change the table. */
#define pk_table_add(table, item)                                                                  \
    (*pk_vector_add(table) = (item),                                                               \
     pk_index_add(&(table)->index, pk_hash_key(pk_vector_last(table), sizeof(table)->items->key),  \
                  (uint32_t)(table)->count - 1),                                                   \
     (uint32_t)(table)->count - 1)

#define pk_table_fini(table) (pk_vector_fini(table), pk_index_fini(&(table)->index))

#endif
