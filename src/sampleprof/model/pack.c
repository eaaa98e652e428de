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

unsigned pk_packs_mark_roles(const struct pk_pack *list, atomic_uchar *roles)
{
    unsigned features = 0;
    for (const struct pk_pack *pack = list; pack; pack = pack->next) {
        features |= pack->features;
        for (size_t i = 0; i < pack->names.count; i++)
            pk_mark_role(&roles[pack->names.items[i]], pack->roles.items[i]);
    }
    return features;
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

uint64_t pk_packs_count_bound(const struct pk_pack *list)
{
    uint64_t sum = 0;
    for (const struct pk_pack *pack = list; pack; pack = pack->next) {
        uint64_t counts = (uint64_t)PK_MIN(pack->count_bound, UINT64_MAX);
        sum = pk_saturating_add(sum, pk_saturating_multiply(counts, pack->weight));
    }
    return sum;
}

bool pk_packs_may_saturate(const struct pk_pack *list)
{
    return pk_packs_count_bound(list) == UINT64_MAX;
}

void pk_pack_keep(struct pk_pack *pack, struct pk_buffer *section)
{
    *pk_vector_add(&pack->sections) = *section;
    *section = (struct pk_buffer){0};
}

void pk_pack_set_names(struct pk_pack *pack, const pk_name *names, size_t count)
{
    pk_vector_append(&pack->names, names, count);
    pack->roles.items = pk_alloc_zeroed(count, sizeof *pack->roles.items);
    pack->roles.count = pack->roles.capacity = count;
}

struct pk_record_checker pk_pack_checker(const struct pk_pack *pack)
{
    return (struct pk_record_checker){.name_count = pack->names.count,
                                      .roles = pack->roles.items,
                                      .has_vtables = pack->has_vtables};
}

void pk_pack_note(struct pk_pack *pack, const struct pk_findings *found, pk_u128 count_bound)
{
    pack->features |= pk_features_found(found);
    pack->count_bound += count_bound;
}

struct pk_packed *pk_pack_add(struct pk_pack *pack, const uint8_t *record, size_t size)
{
    struct pk_packed *packed = pk_arena_alloc(&pack->arena, sizeof *packed);
    *packed = (struct pk_packed){.pack = pack, .record = record, .size = size};
    return packed;
}

struct pk_packed *pk_packed_copy(const struct pk_pack *pack, struct pk_arena *arena,
                                 const struct pk_buffer *record)
{
    struct pk_packed *packed =
        pk_arena_alloc(arena, sizeof *packed + record->size + PK_ULEB_PADDING);
    uint8_t *copy = (uint8_t *)(packed + 1);
    memset(mempcpy(copy, record->data, record->size), 0, PK_ULEB_PADDING);
    *packed = (struct pk_packed){.pack = pack, .record = copy, .size = record->size};
    return packed;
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

/* Adds up to PK_MAX_ADDENDS of RECORDS to BODY, without their totals. Returns the rest. */
static const struct pk_packed *add_some(struct pk_unpacker *unpacker, struct pk_body *body,
                                        const struct pk_packed *records, struct pk_store *store)
{
    for (size_t left = PK_MAX_ADDENDS; records && left; records = records->next, left--) {
        bool is_first = pk_body_is_empty(body);
        pk_arena_clear(&unpacker->addend.arena);
        struct pk_body addend = decode(unpacker, records, is_first ? store : &unpacker->addend);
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
    return records;
}

void pk_unpack_into(struct pk_unpacker *unpacker, struct pk_body *body,
                    const struct pk_packed *records, struct pk_store *store)
{
    records = add_some(unpacker, body, records, store);
    if (!records)
        return;
    PK_VECTOR(struct pk_body) sums = {0};
    *pk_vector_add(&sums) = *body;
    while (records) {
        struct pk_body sum = {0};
        records = add_some(unpacker, &sum, records, store);
        *pk_vector_add(&sums) = sum;
    }
    pk_bodies_sum(sums.items, sums.count, store);
    *body = sums.items[0];
    pk_vector_fini(&sums);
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
