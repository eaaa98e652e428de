#include "base/index.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/memory.h"

uint64_t pk_hash_bytes(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

static void place(struct pk_index *index, struct pk_index_slot slot)
{
    size_t position = slot.hash & index->mask;
    while (index->slots[position].id_plus_one)
        position = (position + 1) & index->mask;
    index->slots[position] = slot;
}

void pk_index_reserve(struct pk_index *index, size_t count)
{
    if (index->slots && count <= index->mask / 2)
        return;
    if (count >= PK_NONE)
        pk_out_of_memory();
    size_t size = 16;
    while (count > (size - 1) / 2)
        size *= 2;
    struct pk_index old = *index;
    index->slots = pk_alloc_cleared(size, sizeof *index->slots);
    index->mask = size - 1;
    for (size_t i = 0; old.slots && i <= old.mask; i++)
        if (old.slots[i].id_plus_one)
            place(index, old.slots[i]);
    free(old.slots);
}

void pk_index_add(struct pk_index *index, uint32_t hash, uint32_t id)
{
    pk_index_reserve(index, ++index->count);
    place(index, (struct pk_index_slot){.hash = hash, .id_plus_one = id + 1});
}

void pk_index_fini(struct pk_index *index)
{
    free(index->slots);
    *index = (struct pk_index){0};
}
