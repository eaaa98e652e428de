/*
 * Builds a packed body depth first, as builder.h does a tree, but with nothing to sort or copy.
 * Items may come in any order. A builder starts zeroed, but for its kind of tail.
 */
#ifndef PK_SAMPLEPROF_MODEL_PACKED_BUILDER_H
#define PK_SAMPLEPROF_MODEL_PACKED_BUILDER_H

#include "sampleprof/model/packed_write.h"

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

struct pk_packed_builder {
    struct pk_packing packing;
    struct pk_buffer bytes;
    PK_VECTOR(struct pk_open_body) open;          /* outermost first */
    PK_VECTOR(struct pk_deferred_items) deferred; /* the same */
};

/* Those of the innermost open body. */
static inline struct pk_deferred_items *pk_deferred_items_of(struct pk_packed_builder *builder)
{
    size_t depth = builder->open.count;
    if (!builder->deferred.count || pk_vector_last(&builder->deferred)->depth != depth)
        *pk_vector_add(&builder->deferred) = (struct pk_deferred_items){.depth = depth};
    return pk_vector_last(&builder->deferred);
}

/* Starts a body in place of the last. */
static inline void pk_packed_open_function(struct pk_packed_builder *builder, uint64_t total)
{
    builder->bytes.size = 0;
    pk_put_uleb(&builder->bytes, total);
    *pk_vector_add(&builder->open) = (struct pk_open_body){.lines = pk_begin_list(&builder->bytes)};
}

PK_INLINE void pk_packed_open_inlinee(struct pk_packed_builder *builder, pk_loc site, pk_name name,
                                      uint64_t total)
{
    struct pk_buffer *out = &builder->bytes;
    struct pk_open_body *caller = &builder->open.items[builder->open.count - 1];
    if (!caller->inlinee_count++)
        caller->inlinees = pk_begin_list(out);
    pk_put_packed_inlinee(&builder->packing, out, site, name, total);
    *pk_vector_add(&builder->open) = (struct pk_open_body){.lines = pk_begin_list(out)};
}

PK_INLINE void pk_packed_add_line(struct pk_packed_builder *builder, struct pk_line line,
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
static inline void pk_put_deferred_items(struct pk_packed_builder *builder, size_t inlinees)
{
    struct pk_deferred_items *items = &builder->deferred.items[--builder->deferred.count];
    pk_buffer_insert(&builder->bytes, inlinees, pk_buffer_text(&items->lines));
    pk_put_tail(&builder->packing, &builder->bytes,
                (struct pk_targets){items->vtables.items, items->vtables.count}, items->metadata);
    pk_buffer_fini(&items->lines);
    pk_vector_fini(&items->vtables);
}

/* Closes the innermost open body. The bytes are whole when that was the function's. */
PK_INLINE void pk_packed_close(struct pk_packed_builder *builder)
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

static inline void pk_packed_builder_fini(struct pk_packed_builder *builder)
{
    while (builder->open.count)
        pk_packed_close(builder);
    pk_buffer_fini(&builder->bytes);
    pk_vector_fini(&builder->open);
    pk_vector_fini(&builder->deferred);
}

#endif
