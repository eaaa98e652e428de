#include "sampleprof/model/record_items.h"

const uint8_t *pk_take_targets(const uint8_t *at, pk_loc loc, const pk_name *names,
                               pk_target_vector *into)
{
    for (uint64_t left = pk_take_small_uleb(&at); left; left--) {
        pk_name name = names[pk_take_uleb(&at)];
        uint64_t count = pk_take_uleb(&at);
        *pk_vector_add(into) = (struct pk_target){loc, count, name};
    }
    return at;
}

/* Their number in a body is not known beforehand, so targets and vtables gather in the scratch. */
static struct pk_target *store_targets(struct pk_record_decoder *decoder, uint32_t *count)
{
    *count = (uint32_t)decoder->scratch.count;
    decoder->scratch.count = 0;
    return pk_arena_copy(&decoder->store->arena, decoder->scratch.items, *count,
                         sizeof(struct pk_target));
}

/* Fills in BODY, but for its site and name. Returns the end of its record. */
static const uint8_t *decode_body(struct pk_record_decoder *decoder, const uint8_t *at,
                                  struct pk_body *body)
{
    struct pk_arena *arena = &decoder->store->arena;
    bool may_need_sealing = false;
    /* Field by field, since GCC clears a struct of this size with a slow string instruction. */
    body->total = pk_take_small_uleb(&at);
    body->checksum = body->attributes = body->precedence = body->grown = 0;
    body->targets = body->vtables = NULL;
    body->target_count = body->vtable_count = 0;

    size_t line_count = body->line_count = (uint32_t)pk_take_small_uleb(&at);
    struct pk_line *lines = body->lines = pk_arena_alloc(arena, line_count * sizeof *lines);
    pk_loc least = 0; /* the lowest location that is still in order */
    for (size_t i = 0; i < line_count; i++) {
        pk_loc loc = pk_take_loc(&at);
        lines[i] = (struct pk_line){loc, pk_take_small_uleb(&at)};
        may_need_sealing |= loc < least;
        least = loc + 1;
        at = PK_LIKELY(*at == 0) ? at + 1
                                 : pk_take_targets(at, loc, decoder->names, &decoder->scratch);
    }
    if (PK_UNLIKELY(decoder->scratch.count)) {
        body->targets = store_targets(decoder, &body->target_count);
        may_need_sealing = true;
    }

    size_t inlinee_count = body->inlinee_count = (uint32_t)pk_take_small_uleb(&at);
    struct pk_body *inlinees = body->inlinees = pk_arena_alloc(arena, inlinee_count * sizeof *body);
    least = 0;
    for (size_t i = 0; i < inlinee_count; i++) {
        pk_loc site = pk_take_loc(&at);
        inlinees[i].site = site;
        inlinees[i].name = decoder->names[pk_take_uleb(&at)];
        may_need_sealing |= (site < least) | (site == UINT64_MAX);
        least = site + 1;
        at = decode_body(decoder, at, &inlinees[i]);
    }

    if (PK_UNLIKELY(decoder->has_vtables)) {
        for (uint64_t left = pk_take_small_uleb(&at); left; left--) {
            pk_loc loc = pk_take_loc(&at);
            at = pk_take_targets(at, loc, decoder->names, &decoder->scratch);
        }
        body->vtables = store_targets(decoder, &body->vtable_count);
        may_need_sealing = true;
    }
    if (PK_UNLIKELY(may_need_sealing))
        pk_body_seal(body, decoder->store);
    return at;
}

struct pk_body pk_decode_record(struct pk_record_decoder *decoder, const uint8_t *record)
{
    struct pk_body body = {0};
    decode_body(decoder, record, &body);
    return body;
}
