/*
 * An arena starts with small blocks and moves on to huge pages. Those are pooled when it is
 * released, so each input of a merge is decoded into pages that are already mapped.
 */
#include "base/arena.h"

#include <pthread.h>

#include "base/memory.h"

enum { FIRST_BLOCK = 1 << 10, SMALL_BLOCK = 32 << 10, SMALL_ARENA = 256 << 10 };

struct pk_arena_block {
    struct pk_arena_block *next;
    size_t size;
    bool pooled;
};

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static struct pk_arena_block *pool;

static struct pk_arena_block *take_huge_page(void)
{
    pthread_mutex_lock(&pool_lock);
    struct pk_arena_block *block = pool;
    if (block)
        pool = block->next;
    pthread_mutex_unlock(&pool_lock);
    return block ? block : pk_alloc_huge_page();
}

static void return_huge_page(struct pk_arena_block *block)
{
    pthread_mutex_lock(&pool_lock);
    block->next = pool;
    pool = block;
    pthread_mutex_unlock(&pool_lock);
}

void pk_arenas_free_pool(void)
{
    pthread_mutex_lock(&pool_lock);
    for (struct pk_arena_block *next; pool; pool = next) {
        next = pool->next;
        free(pool);
    }
    pthread_mutex_unlock(&pool_lock);
}

void *pk_arena_alloc_in_new_block(struct pk_arena *arena, size_t bytes)
{
    size_t size = arena->size + bytes < SMALL_ARENA ? SMALL_BLOCK : PK_HUGE_PAGE;
    if (!arena->size && bytes <= FIRST_BLOCK / 4)
        size = FIRST_BLOCK;
    bool oversized =
        size <= SMALL_BLOCK ? bytes > size / 4 : bytes > size - sizeof(struct pk_arena_block);
    if (oversized)
        size = sizeof(struct pk_arena_block) + bytes;
    bool pooled = !oversized && size == PK_HUGE_PAGE;
    struct pk_arena_block *block = pooled ? take_huge_page() : pk_alloc(size, 1);
    *block = (struct pk_arena_block){arena->blocks, size, pooled};
    arena->blocks = block;
    arena->size += size;
    if (!oversized) {
        arena->next = (char *)(block + 1) + bytes;
        arena->room = size - sizeof *block - bytes;
    }
    return block + 1;
}

void pk_arena_adopt(struct pk_arena *arena, struct pk_arena *other)
{
    while (other->blocks) {
        struct pk_arena_block *block = other->blocks;
        other->blocks = block->next;
        block->next = arena->blocks;
        arena->blocks = block;
    }
    arena->size += other->size;
    *other = (struct pk_arena){0};
}

void pk_arena_fini(struct pk_arena *arena)
{
    while (arena->blocks) {
        struct pk_arena_block *block = arena->blocks;
        arena->blocks = block->next;
        if (block->pooled)
            return_huge_page(block);
        else
            free(block);
    }
    *arena = (struct pk_arena){0};
}

void pk_arena_clear(struct pk_arena *arena)
{
    struct pk_arena_block *kept = arena->blocks;
    if (!kept)
        return;
    size_t size = arena->size;
    arena->blocks = kept->next;
    pk_arena_fini(arena);
    kept->next = NULL;
    /* The size stays as if nothing was freed, so that the next blocks are as large. */
    *arena = (struct pk_arena){(char *)(kept + 1), kept->size - sizeof *kept, size, kept};
}

char *pk_arena_string(struct pk_arena *arena, const char *text, size_t length)
{
    char *copy = pk_arena_alloc(arena, length + 1);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}
