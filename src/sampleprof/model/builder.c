#include "sampleprof/model/builder.h"

/* Moves the items of a stack from index *COUNT on to the arena, and sets *COUNT to their number. */
PK_INLINE void *pop_items(struct pk_arena *arena, const void *stack, size_t *height, size_t size,
                          uint32_t *count)
{
    size_t first = *count;
    *count = (uint32_t)(*height - first);
    *height = first;
    return *count ? pk_arena_copy(arena, (const char *)stack + first * size, *count, size) : NULL;
}

#define POP_ITEMS(arena, stack, item_count)                                                        \
    pop_items(arena, (stack).items, &(stack).count, sizeof *(stack).items, item_count)

const struct pk_body *pk_builder_close(struct pk_builder *builder)
{
    struct pk_arena *arena = &builder->store->arena;
    size_t index = builder->open.items[--builder->open.count];
    struct pk_body *body = &builder->bodies.items[index];
    body->inlinee_count = (uint32_t)index + 1;
    body->lines = POP_ITEMS(arena, builder->lines, &body->line_count);
    body->targets = POP_ITEMS(arena, builder->targets, &body->target_count);
    body->vtables = POP_ITEMS(arena, builder->vtables, &body->vtable_count);
    body->inlinees = POP_ITEMS(arena, builder->bodies, &body->inlinee_count);
    if ((body->line_count | body->target_count | body->vtable_count | body->inlinee_count) > 1)
        pk_body_seal(body, builder->store);
    if (builder->open.count == 0)
        builder->bodies.count = 0;
    return body;
}

void pk_builder_fini(struct pk_builder *builder)
{
    pk_vector_fini(&builder->bodies);
    pk_vector_fini(&builder->open);
    pk_vector_fini(&builder->lines);
    pk_vector_fini(&builder->targets);
    pk_vector_fini(&builder->vtables);
}
