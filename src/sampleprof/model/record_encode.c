#include "sampleprof/model/record.h"

/* Room for a location and three more numbers, or for what a word at a time writes of fewer. */
enum { ITEM_BYTES = 5 * PK_MAX_ULEB };

PK_INLINE char *encode_small(char *at, uint64_t value)
{
    *at = (char)value;
    return PK_LIKELY(value < 0x80) ? at + 1 : pk_encode_uleb_word(at, value);
}

PK_INLINE char *encode_loc(char *at, pk_loc loc)
{
    return encode_small(encode_small(at, pk_loc_offset(loc)), pk_loc_discriminator(loc));
}

/* These two write into room that the caller has reserved. */
static char *encode_targets(const struct pk_record_encoder *encoder, char *at,
                            struct pk_targets targets)
{
    at = encode_small(at, targets.count);
    for (size_t i = 0; i < targets.count; i++) {
        at = pk_encode_uleb_word(at, encoder->index_of[targets.items[i].name]);
        at = pk_encode_uleb_word(at, targets.items[i].count);
    }
    return at;
}

PK_INLINE char *encode_lines(struct pk_record_encoder *encoder, char *at,
                             const struct pk_body *body)
{
    struct pk_targets rest = {body->targets, body->target_count};
    const struct pk_line *lines = body->lines;
    size_t count = body->line_count;
    at = encode_small(at, count);
    for (size_t i = 0; i < count; i++) {
        struct pk_line line = lines[i];
        at = pk_encode_uleb_word(encode_loc(at, line.loc), line.count);
        if (PK_LIKELY(rest.count == 0))
            *at++ = 0;
        else
            at = encode_targets(
                encoder, at,
                pk_targets_hottest_first(pk_targets_take(&rest, line.loc), &encoder->scratch));
    }
    return at;
}

static void encode_vtables(struct pk_record_encoder *encoder, const struct pk_body *body)
{
    size_t sites = 0;
    for (size_t i = 0; i < body->vtable_count; i++)
        sites += i == 0 || body->vtables[i].loc != body->vtables[i - 1].loc;
    char *at = pk_buffer_reserve(encoder->out, (1 + sites + body->vtable_count) * ITEM_BYTES);
    at = encode_small(at, sites);
    for (struct pk_targets rest = {body->vtables, body->vtable_count}; rest.count;) {
        struct pk_targets site = pk_targets_take(&rest, rest.items->loc);
        at = encode_targets(encoder, encode_loc(at, site.items->loc), site);
    }
    pk_buffer_commit(encoder->out, at);
}

static void encode_body(struct pk_record_encoder *encoder, const struct pk_body *body,
                        bool is_inlinee)
{
    pk_body_prefetch(body);
    size_t items = 2 + (size_t)body->line_count + body->target_count;
    char *at = pk_buffer_reserve(encoder->out, items * ITEM_BYTES);
    if (is_inlinee)
        at = pk_encode_uleb_word(encode_loc(at, body->site), encoder->index_of[body->name]);
    at = encode_lines(encoder, pk_encode_uleb_word(at, body->total), body);
    pk_buffer_commit(encoder->out, encode_small(at, body->inlinee_count));
    for (size_t i = 0; i < body->inlinee_count; i++)
        encode_body(encoder, &body->inlinees[i], true);
    if (PK_UNLIKELY(encoder->has_vtables))
        encode_vtables(encoder, body);
}

void pk_encode_record(struct pk_record_encoder *encoder, const struct pk_body *body)
{
    encode_body(encoder, body, false);
}
