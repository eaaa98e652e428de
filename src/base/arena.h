/* Bump allocation, released all at once. A zeroed arena is empty. One thread uses it at a time. */
#ifndef PK_BASE_ARENA_H
#define PK_BASE_ARENA_H

#include <string.h>

#include "base/compiler.h"

struct pk_arena {
    char *next;
    size_t room;
    size_t size; /* of all blocks together */
    struct pk_arena_block *blocks;
};

PK_NOT_NULL void *pk_arena_alloc_in_new_block(struct pk_arena *arena, size_t bytes);
/* Takes over the blocks of OTHER, and leaves that empty. */
void pk_arena_adopt(struct pk_arena *arena, struct pk_arena *other);
/* Leaves the arena empty and usable. */
void pk_arena_fini(struct pk_arena *arena);
/* Frees all that was handed out, but keeps the newest block for what comes next. */
void pk_arena_clear(struct pk_arena *arena);

/* Frees the memory that released arenas have left for new ones, so that it can serve otherwise. */
void pk_arenas_free_pool(void);

/* Uninitialised, and aligned to 8. */
PK_INLINE void *pk_arena_alloc(struct pk_arena *arena, size_t bytes)
{
    bytes = (bytes + 7) & ~(size_t)7;
    if (PK_UNLIKELY(bytes >= arena->room))
        return pk_arena_alloc_in_new_block(arena, bytes);
    void *block = arena->next;
    arena->next += bytes;
    arena->room -= bytes;
    return block;
}

/* NULL for no items. */
PK_INLINE void *pk_arena_copy(struct pk_arena *arena, const void *items, size_t count, size_t size)
{
    if (count == 0)
        return NULL;
    void *copy = pk_arena_alloc(arena, count * size);
    /* Most arrays of a profile have one item, and a constant size needs no call. */
    return count == 1 ? memcpy(copy, items, size) : memcpy(copy, items, count * size);
}

/* Frees the BYTES at BLOCK if they are the latest allocation from the arena's current block. */
static inline void pk_arena_take_back(struct pk_arena *arena, void *block, size_t bytes)
{
    if ((char *)block + bytes == arena->next) {
        arena->next = block;
        arena->room += bytes;
    }
}

/* A NUL-terminated copy. */
PK_NOT_NULL char *pk_arena_string(struct pk_arena *arena, const char *text, size_t length);

#endif
