#include "sampleprof/model/encode.h"

#include "sampleprof/model/packed_write.h"
#include "sampleprof/model/stream_sum.h"

void pk_body_encoder_fini(struct pk_body_encoder *encoder)
{
    pk_vector_fini(&encoder->line_counts);
    pk_vector_fini(&encoder->addends);
    pk_vector_fini(&encoder->targets);
    pk_vector_fini(&encoder->hottest);
    pk_unpacker_fini(&encoder->unpacker);
}

static void encode_body(struct pk_body_encoder *encoder, struct pk_buffer *out,
                        const struct pk_body *body, bool is_inlinee)
{
    const uint32_t *index_of = encoder->index_of;
    const struct pk_line *lines = body->lines;
    size_t line_count = body->line_count;
    char *at = pk_buffer_reserve(out, (2 + line_count + body->target_count) * PK_ITEM_BYTES);
    at = is_inlinee ? pk_pack_inlinee(at, body->site, body->name, body->total, index_of)
                    : pk_encode_uleb(at, body->total);
    at = pk_encode_small_uleb(at, line_count);
    struct pk_targets rest = {body->targets, body->target_count};
    for (size_t i = 0; i < line_count; i++) {
        struct pk_targets calls = pk_targets_take(&rest, lines[i].loc);
        if (PK_UNLIKELY(calls.count > 1))
            calls = pk_targets_hottest_first(calls, &encoder->hottest);
        at = pk_pack_line(at, lines[i], calls, index_of);
    }
    pk_buffer_commit(out, pk_encode_small_uleb(at, body->inlinee_count));
    for (size_t i = 0; i < body->inlinee_count; i++)
        encode_body(encoder, out, &body->inlinees[i], true);

    /* A function's own metadata is in its struct. */
    struct pk_metadata metadata = {body->checksum, body->attributes, body->precedence};
    if (body->vtable_count || (is_inlinee && (metadata.checksum || metadata.attributes)))
        pk_put_tail(out, encoder->tail_kind, (struct pk_targets){body->vtables, body->vtable_count},
                    is_inlinee ? metadata : (struct pk_metadata){0}, index_of);
    else
        pk_put_empty_tail(out, encoder->tail_kind);
}

void pk_encode_body(struct pk_body_encoder *encoder, struct pk_buffer *out,
                    const struct pk_body *body)
{
    encode_body(encoder, out, body, false);
}

static void list_line_counts(void *context, struct pk_body *body)
{
    struct pk_body_encoder *encoder = context;
    for (size_t i = 0; i < body->line_count; i++)
        *pk_vector_add(&encoder->line_counts) = body->lines[i].count;
}

void pk_encode_function(struct pk_body_encoder *encoder, struct pk_buffer *out,
                        const struct pk_function *function)
{
    if (pk_stream_sum(encoder, out, function))
        return;
    struct pk_body *body = pk_unpack(&encoder->unpacker, function);
    pk_encode_body(encoder, out, body);
    encoder->has_inlinees = body->inlinee_count;
    encoder->line_counts.count = 0;
    pk_body_walk(body, PK_WITHOUT_DUPLICATES, list_line_counts, encoder);
}
