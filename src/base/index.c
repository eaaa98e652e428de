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

static size_t slots_for(size_t count, size_t least)
{
    if (count >= PK_NONE)
        pk_out_of_memory();
    size_t size = least;
    while (count > (size - 1) / 2)
        size *= 2;
    return size;
}

/* SLOTS are free. */
static void move_to(struct pk_index *index, struct pk_index_slot *slots, size_t size)
{
    struct pk_index old = *index;
    index->slots = slots;
    index->mask = size - 1;
    for (size_t i = 0; old.slots && i <= old.mask; i++)
        if (old.slots[i].id_plus_one)
            place(index, old.slots[i]);
}

void pk_index_reserve(struct pk_index *index, size_t count)
{
    if (index->slots && count <= index->mask / 2)
        return;
    struct pk_index_slot *old = index->slots;
    size_t size = slots_for(count, 16);
    move_to(index, pk_alloc_cleared(size, sizeof *old), size);
    free(old);
}

void pk_index_move(struct pk_index *index, size_t count, struct pk_arena *arena)
{
    size_t size = slots_for(count, 4), bytes = size * sizeof *index->slots;
    move_to(index, memset(pk_arena_alloc(arena, bytes), 0, bytes), size);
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
