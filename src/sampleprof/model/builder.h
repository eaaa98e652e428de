/*
 * Builds the packed bodies of one pack, each depth first. Within a body, items may come in any
 * order and keys may repeat. A builder starts zeroed, and needs pk_builder_start.
 */
#ifndef PK_SAMPLEPROF_MODEL_BUILDER_H
#define PK_SAMPLEPROF_MODEL_BUILDER_H

#include "sampleprof/model/packed_write.h"
#include "sampleprof/model/profile.h"

struct pk_open_body {
    size_t lines, inlinees; /* where those lists start; the second is 0 until it does */
    uint32_t line_count, inlinee_count;
};

/* What an open body has got that cannot be written until it is closed. Most bodies get none. */
struct pk_deferred_items {
    size_t depth;
    struct pk_buffer lines; /* that came after an inlinee */
    pk_target_vector vtables;
    struct pk_metadata metadata;
};

struct pk_builder {
    struct pk_pack *pack;
    struct pk_arena *arena; /* that gets the bodies */
    struct pk_packing packing;
    struct pk_buffer bytes;                       /* of the open function */
    PK_VECTOR(struct pk_open_body) open;          /* outermost first */
    PK_VECTOR(struct pk_deferred_items) deferred; /* the same */
};

/* Frees an earlier pack that nothing has taken. ARENA is NULL for the new pack's own. */
static inline void pk_builder_start(struct pk_builder *builder, struct pk_arena *arena)
{
    pk_packs_free(&builder->pack);
    pk_pack_new(&builder->pack, PK_FULL_TAIL);
    builder->arena = arena ? arena : &builder->pack->arena;
    builder->packing = (struct pk_packing){.tail_kind = PK_FULL_TAIL};
}

/* Those of the innermost open body. */
static inline struct pk_deferred_items *pk_deferred_items_of(struct pk_builder *builder)
{
    size_t depth = builder->open.count;
    if (!builder->deferred.count || pk_vector_last(&builder->deferred)->depth != depth)
        *pk_vector_add(&builder->deferred) = (struct pk_deferred_items){.depth = depth};
    return pk_vector_last(&builder->deferred);
}

/* Its total and its metadata belong in its struct. */
static inline void pk_builder_open_function(struct pk_builder *builder)
{
    builder->bytes.size = 0;
    pk_put_uleb(&builder->bytes, 0);
    *pk_vector_add(&builder->open) = (struct pk_open_body){.lines = pk_begin_list(&builder->bytes)};
}

PK_INLINE void pk_builder_open_inlinee(struct pk_builder *builder, pk_loc site, pk_name name,
                                       uint64_t total)
{
    struct pk_buffer *out = &builder->bytes;
    struct pk_open_body *caller = &builder->open.items[builder->open.count - 1];
    if (!caller->inlinee_count++)
        caller->inlinees = pk_begin_list(out);
    pk_put_packed_inlinee(&builder->packing, out, site, name, total);
    *pk_vector_add(&builder->open) = (struct pk_open_body){.lines = pk_begin_list(out)};
}

PK_INLINE void pk_builder_add_line(struct pk_builder *builder, struct pk_line line,
                                   struct pk_targets targets)
{
    struct pk_open_body *body = &builder->open.items[builder->open.count - 1];
    body->line_count++;
    pk_put_packed_line(&builder->packing,
                       PK_UNLIKELY(body->inlinees) ? &pk_deferred_items_of(builder)->lines
                                                   : &builder->bytes,
                       line, targets);
}

/* Ends the innermost open body, whose list of inlinees starts at INLINEES. */
static inline void pk_put_deferred_items(struct pk_builder *builder, size_t inlinees)
{
    struct pk_deferred_items *items = &builder->deferred.items[--builder->deferred.count];
    pk_buffer_insert(&builder->bytes, inlinees, pk_buffer_text(&items->lines));
    pk_put_tail(&builder->packing, &builder->bytes, PK_TARGETS_IN(items->vtables), items->metadata);
    pk_buffer_fini(&items->lines);
    pk_vector_fini(&items->vtables);
}

/* Closes the innermost open body. */
PK_INLINE void pk_builder_close(struct pk_builder *builder)
{
    struct pk_buffer *out = &builder->bytes;
    size_t depth = builder->open.count--;
    const struct pk_open_body *body = &builder->open.items[depth - 1];
    size_t inlinees = body->inlinees ? body->inlinees : pk_begin_list(out);
    pk_end_list(out, inlinees, body->inlinee_count);
    if (builder->deferred.count && pk_vector_last(&builder->deferred)->depth == depth)
        pk_put_deferred_items(builder, inlinees);
    else
        pk_put_empty_tail(&builder->packing, out);
    pk_end_list(out, body->lines, body->line_count);
}

/* Closes all open bodies, and gives them to FUNCTION. */
static inline void pk_builder_close_function(struct pk_builder *builder,
                                             struct pk_function *function)
{
    while (builder->open.count)
        pk_builder_close(builder);
    function->packed = pk_packed_copy(builder->pack, builder->arena, &builder->bytes);
    function->packed_size = builder->bytes.size;
}

/* No body is open. PROFILE, unless NULL, takes the pack, whose names must be its ids. */
static inline void pk_builder_finish(struct pk_builder *builder, struct pk_profile *profile)
{
    if (profile) {
        builder->pack->is_stale = true; /* the roles of the names are unknown */
        pk_profile_take_pack(profile, &builder->pack);
    }
    pk_packs_free(&builder->pack);
    pk_buffer_fini(&builder->bytes);
    pk_vector_fini(&builder->open);
    pk_vector_fini(&builder->deferred);
}

#endif
