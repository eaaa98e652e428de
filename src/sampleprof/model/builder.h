/*
 * Builds bodies depth first on scratch stacks, so that each array is allocated once, at its size.
 * Within a body, items may come in any order and keys may repeat: closing it sorts and sums them.
 * A builder starts zeroed, but for its store.
 */
#ifndef PK_SAMPLEPROF_MODEL_BUILDER_H
#define PK_SAMPLEPROF_MODEL_BUILDER_H

#include "sampleprof/model/body.h"

struct pk_builder {
    struct pk_store *store;

    /*
     * Each open body is followed by its closed inlinees. While it is open, its counts hold where
     * its items begin on the other stacks.
     */
    PK_VECTOR(struct pk_body) bodies;
    PK_VECTOR(size_t) open; /* indexes into bodies, outermost first */
    PK_VECTOR(struct pk_line) lines;
    pk_target_vector targets, vtables;
};

static inline size_t pk_builder_depth(const struct pk_builder *builder)
{
    return builder->open.count;
}

/* The innermost open body, to set its total, checksum or attributes. Valid until the next open. */
static inline struct pk_body *pk_builder_current(struct pk_builder *builder)
{
    return &builder->bodies.items[*pk_vector_last(&builder->open)];
}

/* Opens a function, or an inlinee of the innermost open body. */
PK_INLINE void pk_builder_open(struct pk_builder *builder, pk_loc site, pk_name name,
                               uint64_t total)
{
    *pk_vector_add(&builder->open) = builder->bodies.count;
    struct pk_body *body = pk_vector_add(&builder->bodies);
    body->site = site;
    body->total = total;
    body->checksum = 0;
    body->name = name;
    body->attributes = 0;
    body->line_count = (uint32_t)builder->lines.count;
    body->target_count = (uint32_t)builder->targets.count;
    body->vtable_count = (uint32_t)builder->vtables.count;
    body->precedence = 0;
    body->grown = 0;
}

PK_INLINE void pk_builder_add_line(struct pk_builder *builder, pk_loc loc, uint64_t count)
{
    *pk_vector_add(&builder->lines) = (struct pk_line){loc, count};
}

/* LOC must also get a line, if only with a count of 0. */
static inline void pk_builder_add_target(struct pk_builder *builder, pk_loc loc, pk_name name,
                                         uint64_t count)
{
    *pk_vector_add(&builder->targets) = (struct pk_target){loc, count, name};
}

/* Seals the innermost open body, and returns it. Valid until the next open. */
const struct pk_body *pk_builder_close(struct pk_builder *builder);

/* Drops whatever is open; the sealed bodies live on in the store. */
void pk_builder_fini(struct pk_builder *builder);

#endif
