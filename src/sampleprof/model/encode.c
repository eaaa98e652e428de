#include "sampleprof/model/encode.h"

void pk_body_encoder_fini(struct pk_body_encoder *encoder)
{
    pk_vector_fini(&encoder->line_counts);
    pk_vector_fini(&encoder->addends);
    pk_vector_fini(&encoder->targets);
    pk_vector_fini(&encoder->hottest);
    pk_unpacker_fini(&encoder->unpacker);
}

static void encode_body(struct pk_body_encoder *encoder, struct pk_buffer *out,
                        const struct pk_body *body, size_t depth)
{
    struct pk_packing *packing = &encoder->packing;
    if (PK_UNLIKELY(depth > PK_MAX_DEPTH))
        packing->found.features |= PK_HAS_EXCESS_DEPTH;
    const struct pk_line *lines = body->lines;
    size_t line_count = body->line_count;
    char *at = pk_buffer_reserve(out, (2 + line_count + body->target_count) * PK_ITEM_BYTES);
    at = depth ? pk_pack_inlinee(packing, at, body->site, body->name, body->total)
               : pk_encode_uleb(at, body->total);
    at = pk_encode_small_uleb(at, line_count);
    struct pk_targets rest = {body->targets, body->target_count};
    for (size_t i = 0; i < line_count; i++) {
        struct pk_targets calls = pk_targets_take(&rest, lines[i].loc);
        if (PK_UNLIKELY(calls.count > 1))
            calls = pk_targets_hottest_first(calls, &encoder->hottest);
        at = pk_pack_line(packing, at, lines[i], calls);
    }
    pk_buffer_commit(out, pk_encode_small_uleb(at, body->inlinee_count));
    for (size_t i = 0; i < body->inlinee_count; i++) {
        if (body->inlinees[i].checksum && i &&
            pk_are_rivals(&body->inlinees[i - 1], &body->inlinees[i]))
            encoder->has_written_rivals = true;
        encode_body(encoder, out, &body->inlinees[i], depth + 1);
    }

    /* A function's own metadata is in its struct. */
    struct pk_metadata metadata = {0};
    if (depth)
        metadata = (struct pk_metadata){body->checksum, body->attributes, body->precedence};
    if (body->vtable_count || metadata.checksum || metadata.attributes)
        pk_put_tail(packing, out, (struct pk_targets){body->vtables, body->vtable_count}, metadata);
    else
        pk_put_empty_tail(packing, out);
}

void pk_encode_body(struct pk_body_encoder *encoder, struct pk_buffer *out,
                    const struct pk_body *body)
{
    encode_body(encoder, out, body, 0);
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
    encoder->tree = NULL;
    if (pk_stream_sum(encoder, out, function))
        return;
    struct pk_body *body = pk_unpack(&encoder->unpacker, function);
    pk_encode_body(encoder, out, body);
    encoder->tree = body;
    encoder->has_inlinees = body->inlinee_count;
    encoder->line_counts.count = 0;
    pk_body_walk(body, PK_WITHOUT_DUPLICATES, list_line_counts, encoder);
}
