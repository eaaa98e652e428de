#include "sampleprof/model/unpack.h"

#include "sampleprof/model/packed_read.h"

struct decoder {
    struct pk_unpacker *unpacker;
    const pk_name *names;
    enum pk_tail_kind tail_kind;
    uint32_t precedence;
};

void pk_unpacker_fini(struct pk_unpacker *unpacker)
{
    pk_vector_fini(&unpacker->addends);
    pk_vector_fini(&unpacker->targets);
    pk_arena_fini(&unpacker->store.arena);
}

/* How many targets or vtables a body has is not known beforehand, so they gather in a vector. */
static const uint8_t *gather_targets(const struct decoder *decoder, const uint8_t *at,
                                     struct pk_packed_line line)
{
    for (uint32_t left = line.target_count; left; left--) {
        struct pk_packed_target target = pk_take_target(NULL, &at);
        *pk_vector_add(&decoder->unpacker->targets) =
            (struct pk_target){line.loc, target.count, decoder->names[target.index]};
    }
    return at;
}

static struct pk_target *store_targets(struct pk_unpacker *unpacker, uint32_t *count)
{
    *count = (uint32_t)unpacker->targets.count;
    unpacker->targets.count = 0;
    return pk_arena_copy(&unpacker->store.arena, unpacker->targets.items, *count,
                         sizeof(struct pk_target));
}

static const uint8_t *decode_vtables(const struct decoder *decoder, const uint8_t *at,
                                     uint32_t site_count, struct pk_body *body)
{
    for (; site_count; site_count--) {
        struct pk_packed_line site = pk_take_vtable_site(NULL, &at);
        at = gather_targets(decoder, at, site);
    }
    body->vtables = store_targets(decoder->unpacker, &body->vtable_count);
    return at;
}

/* Fills in BODY, but for its site, name and total. AT is past the total. Returns the body's end. */
static const uint8_t *decode_body(const struct decoder *decoder, const uint8_t *at,
                                  struct pk_body *body)
{
    struct pk_unpacker *unpacker = decoder->unpacker;
    struct pk_arena *arena = &unpacker->store.arena;
    bool may_need_sealing = false;
    /* Field by field, since GCC clears a struct of this size with a slow string instruction. */
    body->checksum = body->attributes = body->precedence = body->grown = 0;
    body->targets = body->vtables = NULL;
    body->target_count = body->vtable_count = 0;

    size_t line_count = body->line_count = pk_take_length(NULL, &at, PK_LINE_BYTES);
    struct pk_line *lines = body->lines = pk_arena_alloc(arena, line_count * sizeof *lines);
    pk_loc previous = 0;
    for (size_t i = 0; i < line_count; i++) {
        struct pk_packed_line line = pk_take_line(NULL, &at);
        lines[i] = (struct pk_line){line.loc, line.count};
        may_need_sealing |= (i > 0) & (line.loc <= previous);
        previous = line.loc;
        if (PK_UNLIKELY(line.target_count))
            at = gather_targets(decoder, at, line);
    }
    if (PK_UNLIKELY(unpacker->targets.count)) {
        body->targets = store_targets(unpacker, &body->target_count);
        may_need_sealing = true;
    }

    size_t inlinee_count = body->inlinee_count = pk_take_length(NULL, &at, PK_INLINEE_BYTES);
    struct pk_body *inlinees = body->inlinees = pk_arena_alloc(arena, inlinee_count * sizeof *body);
    for (size_t i = 0; i < inlinee_count; i++) {
        struct pk_packed_inlinee inlinee = pk_take_inlinee(NULL, &at);
        inlinees[i].site = inlinee.site;
        inlinees[i].name = decoder->names[inlinee.index];
        inlinees[i].total = inlinee.total;
        may_need_sealing |= (i > 0) & (inlinee.site <= previous);
        previous = inlinee.site;
        at = decode_body(decoder, at, &inlinees[i]);
    }

    struct pk_packed_tail tail = pk_take_tail(NULL, &at, decoder->tail_kind);
    if (PK_UNLIKELY(tail.site_count)) {
        at = decode_vtables(decoder, at, tail.site_count, body);
        may_need_sealing = true;
    }
    if (tail.has_metadata) {
        struct pk_metadata metadata = pk_take_metadata(&at);
        body->checksum = metadata.checksum;
        body->attributes = metadata.attributes;
        body->precedence = metadata.precedence + decoder->precedence;
    }
    if (PK_UNLIKELY(may_need_sealing))
        pk_body_seal(body, &unpacker->store);
    return at;
}

static void decode(struct pk_unpacker *unpacker, const struct pk_packed *packed,
                   struct pk_body *body)
{
    const struct pk_pack *pack = packed->pack;
    const uint8_t *at = packed->bytes;
    pk_take_number(NULL, &at);
    body->total = 0;
    decode_body(&(struct decoder){unpacker, pack->names.items, pack->tail_kind, pack->precedence},
                at, body);
    if (!pk_ratio_is_one(pack->weight))
        pk_body_scale(body, pack->weight, &unpacker->store);
}

static void unpack_into(struct pk_body *body, struct pk_unpacker *unpacker,
                        const struct pk_function *function)
{
    if (!function->packed) {
        *body = (struct pk_body){0};
    } else if (!function->packed->next) {
        decode(unpacker, function->packed, body);
    } else {
        unpacker->addends.count = 0;
        for (const struct pk_packed *packed = function->packed; packed; packed = packed->next)
            decode(unpacker, packed, pk_vector_add(&unpacker->addends));
        pk_bodies_sum(unpacker->addends.items, unpacker->addends.count, &unpacker->store);
        *body = unpacker->addends.items[0];
    }
    body->site = 0;
    body->name = function->name;
    body->total = function->total;
    body->checksum = function->checksum;
    body->attributes = function->attributes;
    body->precedence = function->precedence;
}

struct pk_body *pk_unpack(struct pk_unpacker *unpacker, const struct pk_function *function)
{
    pk_arena_clear(&unpacker->store.arena);
    unpack_into(&unpacker->body, unpacker, function);
    return &unpacker->body;
}

/* The names of a function lie all over memory. Fetched together, their cache misses overlap. */
static void prefetch_names(const struct pk_body *body, const struct pk_speller *speller)
{
    for (const struct pk_body *inlinee = body->inlinees, *end = inlinee + body->inlinee_count;
         inlinee < end; inlinee++) {
        pk_prefetch_spelling(speller, inlinee->name);
        if (inlinee->inlinee_count)
            prefetch_names(inlinee, speller);
    }
}

struct pk_body *pk_unpack_to_spell(struct pk_unpacker *unpacker, const struct pk_function *function,
                                   const struct pk_speller *speller)
{
    struct pk_body *body = pk_unpack(unpacker, function);
    if (body->inlinee_count)
        prefetch_names(body, speller);
    return body;
}

struct pk_body pk_unpack_another(struct pk_unpacker *unpacker, const struct pk_function *function)
{
    struct pk_body body;
    unpack_into(&body, unpacker, function);
    return body;
}
