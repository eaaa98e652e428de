#include "sampleprof/model/record_items.h"

char *pk_encode_targets(char *at, struct pk_targets targets, const uint32_t *index_of)
{
    at = pk_encode_small_uleb(at, targets.count);
    for (size_t i = 0; i < targets.count; i++) {
        at = pk_encode_uleb_word(at, index_of[targets.items[i].name]);
        at = pk_encode_uleb_word(at, targets.items[i].count);
    }
    return at;
}

/* Writes into room that the caller has reserved. */
PK_INLINE char *encode_lines(struct pk_record_encoder *encoder, char *at,
                             const struct pk_body *body)
{
    struct pk_targets rest = {body->targets, body->target_count};
    const struct pk_line *lines = body->lines;
    size_t count = body->line_count;
    at = pk_encode_small_uleb(at, count);
    for (size_t i = 0; i < count; i++) {
        struct pk_line line = lines[i];
        at = pk_encode_small_uleb(pk_encode_record_loc(at, line.loc), line.count);
        if (PK_LIKELY(rest.count == 0))
            *at++ = 0;
        else
            at = pk_encode_targets(
                at, pk_targets_hottest_first(pk_targets_take(&rest, line.loc), &encoder->scratch),
                encoder->index_of);
    }
    return at;
}

static void encode_vtables(struct pk_record_encoder *encoder, const struct pk_body *body)
{
    size_t sites = 0;
    for (size_t i = 0; i < body->vtable_count; i++)
        sites += i == 0 || body->vtables[i].loc != body->vtables[i - 1].loc;
    char *at = pk_buffer_reserve(encoder->out, (1 + sites + body->vtable_count) * PK_ITEM_BYTES);
    at = pk_encode_small_uleb(at, sites);
    for (struct pk_targets rest = {body->vtables, body->vtable_count}; rest.count;) {
        struct pk_targets site = pk_targets_take(&rest, rest.items->loc);
        at = pk_encode_targets(pk_encode_record_loc(at, site.items->loc), site, encoder->index_of);
    }
    pk_buffer_commit(encoder->out, at);
}

static void encode_body(struct pk_record_encoder *encoder, const struct pk_body *body,
                        bool is_inlinee)
{
    pk_body_prefetch(body);
    size_t items = 2 + (size_t)body->line_count + body->target_count;
    char *at = pk_buffer_reserve(encoder->out, items * PK_ITEM_BYTES);
    if (is_inlinee)
        at = pk_encode_uleb_word(pk_encode_record_loc(at, body->site),
                                 encoder->index_of[body->name]);
    at = encode_lines(encoder, pk_encode_small_uleb(at, body->total), body);
    pk_buffer_commit(encoder->out, pk_encode_small_uleb(at, body->inlinee_count));
    for (size_t i = 0; i < body->inlinee_count; i++)
        encode_body(encoder, &body->inlinees[i], true);
    if (PK_UNLIKELY(encoder->has_vtables))
        encode_vtables(encoder, body);
}

void pk_encode_record(struct pk_record_encoder *encoder, const struct pk_body *body)
{
    encode_body(encoder, body, false);
}
