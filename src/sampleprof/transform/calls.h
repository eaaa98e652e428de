/* The calls that take the place of inlinees. They are gathered in a body that starts zeroed. */
#ifndef PK_SAMPLEPROF_TRANSFORM_CALLS_H
#define PK_SAMPLEPROF_TRANSFORM_CALLS_H

#include "sampleprof/model/body.h"

/* Notes COUNT calls in the place of INLINEE. There will be at most ROOM such notes. */
static inline void pk_calls_note(struct pk_body *calls, size_t room, const struct pk_body *inlinee,
                                 uint64_t count, struct pk_store *store)
{
    if (!calls->lines) {
        calls->lines = pk_arena_alloc(&store->arena, room * sizeof *calls->lines);
        calls->targets = pk_arena_alloc(&store->arena, room * sizeof *calls->targets);
    }
    calls->lines[calls->line_count++] = (struct pk_line){inlinee->site, count};
    calls->targets[calls->target_count++] = (struct pk_target){inlinee->site, count, inlinee->name};
}

/* Leaves the total and the metadata of BODY alone. */
static inline void pk_body_add_calls(struct pk_body *body, struct pk_body *calls,
                                     struct pk_store *store)
{
    if (!calls->line_count)
        return;
    calls->checksum = body->checksum;
    calls->attributes = body->attributes;
    calls->precedence = body->precedence;
    pk_body_seal(calls, store);
    pk_body_add(body, calls, store);
}

#endif
