#include "sampleprof/model/pack.h"

struct pk_pack *pk_pack_new(struct pk_pack **list)
{
    struct pk_pack *pack = pk_alloc_zeroed(1, sizeof *pack);
    pack->weight = 1;
    pack->next = *list;
    return *list = pack;
}

void pk_packs_free(struct pk_pack **list)
{
    while (*list) {
        struct pk_pack *pack = *list;
        *list = pack->next;
        pk_vector_fini(&pack->names);
        pk_vector_fini(&pack->roles);
        for (size_t i = 0; i < pack->sections.count; i++)
            pk_buffer_fini(&pack->sections.items[i]);
        pk_vector_fini(&pack->sections);
        pk_arena_fini(&pack->arena);
        free(pack);
    }
}

void pk_packs_join(struct pk_pack **into, struct pk_pack **from)
{
    while (*from) {
        struct pk_pack *pack = *from;
        *from = pack->next;
        pack->next = *into;
        *into = pack;
    }
}

void pk_packs_rename(struct pk_pack *list, const pk_name *map)
{
    for (struct pk_pack *pack = list; pack; pack = pack->next)
        for (size_t i = 0; i < pack->names.count; i++)
            pack->names.items[i] = map[pack->names.items[i]];
}

size_t pk_packs_size(const struct pk_pack *list)
{
    size_t size = 0;
    for (const struct pk_pack *pack = list; pack; pack = pack->next) {
        size += pack->arena.size + pack->names.count * sizeof(pk_name);
        for (size_t i = 0; i < pack->sections.count; i++)
            size += pack->sections.items[i].size;
    }
    return size;
}

bool pk_packs_may_saturate(const struct pk_pack *list)
{
    uint64_t sum = 0;
    for (const struct pk_pack *pack = list; pack; pack = pack->next) {
        uint64_t counts = (uint64_t)PK_MIN(pack->count_bound, UINT64_MAX);
        sum = pk_saturating_add(sum, pk_saturating_multiply(counts, pack->weight));
    }
    return sum == UINT64_MAX;
}

void pk_pack_keep(struct pk_pack *pack, struct pk_buffer *section)
{
    *pk_vector_add(&pack->sections) = *section;
    *section = (struct pk_buffer){0};
}

void pk_pack_add_name(struct pk_pack *pack, pk_name name)
{
    *pk_vector_add(&pack->names) = name;
    atomic_init(pk_vector_add(&pack->roles), 0);
}

struct pk_record_checker pk_pack_checker(const struct pk_pack *pack)
{
    return (struct pk_record_checker){.name_count = pack->names.count,
                                      .roles = pack->roles.items,
                                      .has_vtables = pack->has_vtables};
}

void pk_pack_note(struct pk_pack *pack, const struct pk_record_checker *checker)
{
    pack->features |= pk_features_found(&checker->found);
    pack->count_bound += checker->count_bound;
}

struct pk_packed *pk_pack_add(struct pk_pack *pack, const uint8_t *record, size_t size)
{
    struct pk_packed *packed = pk_arena_alloc(&pack->arena, sizeof *packed);
    *packed = (struct pk_packed){.pack = pack, .record = record, .size = size};
    return packed;
}

/* Finds what checking the record of BODY would, in a third of the time. */
static void survey_body(struct pk_record_checker *checker, const struct pk_body *body,
                        const uint32_t *index_of)
{
    pk_u128 counts = body->total;
    for (size_t i = 0; i < body->line_count; i++) {
        checker->found.line_bits |= body->lines[i].loc;
        counts += body->lines[i].count;
    }
    for (size_t i = 0; i < body->target_count; i++) {
        pk_mark_role(&checker->roles[index_of[body->targets[i].name]], PK_AS_TARGET);
        counts += body->targets[i].count;
    }
    checker->count_bound += counts;
    for (size_t i = 0; i < body->inlinee_count; i++) {
        checker->found.site_bits |= body->inlinees[i].site;
        pk_mark_role(&checker->roles[index_of[body->inlinees[i].name]], PK_AS_INLINEE);
        survey_body(checker, &body->inlinees[i], index_of);
    }
}

struct pk_packed *pk_pack_body(struct pk_pack *pack, const struct pk_body *body,
                               const uint32_t *index_of, struct pk_buffer *scratch)
{
    struct pk_record_encoder encoder = {.index_of = index_of, .out = scratch};
    scratch->size = 0;
    pk_encode_record(&encoder, body);
    pk_vector_fini(&encoder.scratch);
    pk_buffer_pad(scratch, PK_ULEB_PADDING);
    const uint8_t *record =
        pk_arena_copy(&pack->arena, scratch->data, scratch->size + PK_ULEB_PADDING, 1);
    struct pk_record_checker checker = pk_pack_checker(pack);
    survey_body(&checker, body, index_of);
    pk_pack_note(pack, &checker);
    return pk_pack_add(pack, record, scratch->size);
}

void pk_packed_join(struct pk_packed **into, struct pk_packed *from)
{
    for (struct pk_packed *next; from; from = next) {
        next = from->next;
        from->next = *into;
        *into = from;
    }
}

struct pk_unpacker *pk_unpackers_new(unsigned threads)
{
    return pk_alloc_zeroed(threads, sizeof(struct pk_unpacker));
}

void pk_unpackers_free(struct pk_unpacker *unpackers, unsigned threads)
{
    for (unsigned i = 0; i < threads; i++) {
        pk_vector_fini(&unpackers[i].scratch);
        pk_arena_fini(&unpackers[i].sum.arena);
        pk_arena_fini(&unpackers[i].addend.arena);
    }
    free(unpackers);
}

static struct pk_body decode(struct pk_unpacker *unpacker, const struct pk_packed *packed,
                             struct pk_store *store)
{
    const struct pk_pack *pack = packed->pack;
    struct pk_record_decoder decoder = {pack->names.items, pack->has_vtables, store,
                                        unpacker->scratch};
    struct pk_body body = pk_decode_record(&decoder, packed->record);
    unpacker->scratch = decoder.scratch;
    if (pack->weight != 1)
        pk_body_scale(&body, (struct pk_ratio){pack->weight, 1}, store);
    return body;
}

void pk_unpack_into(struct pk_unpacker *unpacker, struct pk_body *body,
                    const struct pk_packed *records, struct pk_store *store)
{
    for (const struct pk_packed *packed = records; packed; packed = packed->next) {
        bool is_first = pk_body_is_empty(body);
        pk_arena_clear(&unpacker->addend.arena);
        struct pk_body addend = decode(unpacker, packed, is_first ? store : &unpacker->addend);
        addend.total = 0;
        if (!is_first) {
            pk_body_add(body, &addend, store);
            continue;
        }
        addend.total = body->total;
        addend.name = body->name;
        addend.checksum = body->checksum;
        addend.attributes = body->attributes;
        *body = addend;
    }
    store->saturated |= unpacker->addend.saturated;
}

struct pk_body pk_unpack(struct pk_unpacker *unpacker, const struct pk_body *body,
                         const struct pk_packed *records)
{
    if (!records)
        return *body;
    pk_arena_clear(&unpacker->sum.arena);
    struct pk_body sum = pk_body_copy(body, &unpacker->sum);
    pk_unpack_into(unpacker, &sum, records, &unpacker->sum);
    return sum;
}
