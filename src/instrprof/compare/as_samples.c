#include "instrprof/compare/as_samples.h"

#include "base/parallel.h"

enum { BATCH = 4096 };

/* A name of either side. Its index is its id, as a name and as a context. */
struct key {
    uint32_t firsts[PK_SIDES]; /* its first record; PK_NONE on a side that has none */
};

struct recasting {
    const struct pk_instr_pairing *pairing;
    const struct pk_instr_profile *sides[PK_SIDES];
    enum pk_record_class class;
    bool has_one_class;
    PK_VECTOR(struct key) keys;
    pk_name *ids[PK_SIDES];     /* by first record; of the old side, only where the new has none */
    pk_hashed_names lone_names; /* call targets and former names without a record; they come last */
    pk_name unknown;            /* what stands for a target that neither side spells */
};

/* PK_NONE if neither side spells HASH. */
static pk_name id_of(const struct recasting *recasting, uint64_t hash)
{
    for (int side = PK_NEW; side >= PK_OLD; side--) {
        const struct pk_instr_record *record =
            pk_directory_record(&recasting->pairing->directories[side], hash);
        if (record)
            return recasting->ids[side][record - recasting->sides[side]->records.items];
    }
    uint32_t lone = pk_table_find(&recasting->lone_names, &hash);
    return lone == PK_NONE ? PK_NONE : (pk_name)(recasting->keys.count + lone);
}

/* The records of one name on one side. */
struct records {
    const struct pk_instr_record *next, *end;
    uint32_t flags;
};

static struct records records_of(const struct recasting *recasting, pk_context key, int side)
{
    const struct pk_instr_profile *profile = recasting->sides[side];
    uint32_t first = recasting->keys.items[key].firsts[side];
    if (first == PK_NONE)
        return (struct records){0};
    return (struct records){profile->records.items + first,
                            profile->records.items + pk_end_of_name(profile, first),
                            profile->flags};
}

/* Moves on to a record of the class. False if none is left. */
static bool find_next(struct records *records, enum pk_record_class class)
{
    while (records->next != records->end && pk_class_of(records->flags, records->next) != class)
        records->next++;
    return records->next != records->end;
}

static bool has_either(const void *data, pk_context key)
{
    const struct recasting *recasting = data;
    if (key >= recasting->keys.count || recasting->has_one_class)
        return key < recasting->keys.count;
    struct records old = records_of(recasting, key, PK_OLD),
                   new = records_of(recasting, key, PK_NEW);
    return find_next(&old, recasting->class) || find_next(&new, recasting->class);
}

/* Starts the tree of RECORDS, with room for the lines of them all. */
static void start_tree(struct pk_unpacker *unpacker, struct records records, pk_name name)
{
    size_t lines = 0;
    for (; records.next != records.end; records.next++)
        lines += records.next->counter_count;
    pk_arena_clear(&unpacker->store.arena);
    unpacker->targets.count = 0;
    struct pk_body *body = &unpacker->body;
    body->name = name;
    body->checksum = body->line_count = 0;
    body->lines = pk_arena_alloc(&unpacker->store.arena, lines * sizeof *body->lines);
}

static void add_record(const struct recasting *recasting, struct pk_unpacker *unpacker,
                       const struct pk_instr_record *record, uint32_t discriminator)
{
    struct pk_body *body = &unpacker->body;
    struct pk_line *lines = body->lines + body->line_count;
    uint32_t count = pk_is_pseudo(record) ? 0 : record->counter_count;
    for (uint32_t i = 0; i < count; i++)
        lines[i] = (struct pk_line){pk_loc_of(i, discriminator), record->counters[i]};
    body->line_count += count;
    body->checksum += record->hash;
    struct pk_value_sites sites = pk_sites_of(record, PK_CALL_TARGET_VALUES);
    for (uint32_t site = 0; site < sites.count; site++) {
        for (size_t i = 0; i < sites.items[site].count; i++) {
            struct pk_value target = sites.items[site].values[i];
            pk_name name = id_of(recasting, target.value);
            *pk_vector_add(&unpacker->targets) =
                (struct pk_target){pk_loc_of(site, discriminator), target.count,
                                   name == PK_NONE ? recasting->unknown : name};
        }
    }
}

/* Adds all the RECORDS that have the hash of the next one. */
static void add_version(const struct recasting *recasting, struct pk_unpacker *unpacker,
                        struct records *records, uint32_t discriminator)
{
    for (uint64_t hash = records->next->hash;
         records->next != records->end && records->next->hash == hash; records->next++)
        add_record(recasting, unpacker, records->next, discriminator);
}

/* Each loop follows one more pointer, for all the keys, so that their cache misses overlap. */
static void prefetch(const void *data, const pk_context *keys, size_t count)
{
    const struct recasting *recasting = data;
    const struct pk_instr_record *records[PK_SIDES * PK_KEYS_AHEAD], **end = records;
    for (size_t i = 0; i < count; i++) {
        for (int side = 0; side < PK_SIDES; side++) {
            uint32_t first = recasting->keys.items[keys[i]].firsts[side];
            if (first != PK_NONE)
                pk_instr_prefetch_fields(*end++ = &recasting->sides[side]->records.items[first]);
        }
    }
    for (const struct pk_instr_record **record = records; record < end; record++) {
        __builtin_prefetch(*record + 1);
        pk_instr_prefetch_counts(*record);
    }
    pk_hashes targets = {0};
    for (const struct pk_instr_record **record = records; record < end; record++)
        pk_list_mentioned(&targets, *record);
    uint32_t *found = pk_alloc(targets.count, sizeof *found);
    pk_directory_find_all(&recasting->pairing->directories[PK_NEW], targets.items, targets.count,
                          found);
    for (size_t i = 0; i < targets.count; i++)
        if (found[i] != PK_NONE)
            __builtin_prefetch(&recasting->ids[PK_NEW][found[i]]);
    free(found);
    pk_vector_fini(&targets);
}

/* The old side's hashes take the first discriminators, and then those that only the new has. */
static struct pk_body_pair unpack(const void *data, pk_context key, struct pk_unpacker *unpackers)
{
    const struct recasting *recasting = data;
    enum pk_record_class class = recasting->class;
    struct pk_body_pair trees = {0};
    struct records all[PK_SIDES];
    for (int side = 0; side < PK_SIDES; side++) {
        all[side] = records_of(recasting, key, side);
        trees.bodies[side] = find_next(&all[side], class) ? &unpackers[side].body : NULL;
        start_tree(&unpackers[side], all[side], (pk_name)key);
    }
    uint32_t old_hashes = 0, all_hashes = 0;
    for (struct records old = all[PK_OLD]; find_next(&old, class); old.next++)
        all_hashes += old.next == all[PK_OLD].next || old.next[-1].hash != old.next->hash;
    for (struct records *old = &all[PK_OLD], *new = &all[PK_NEW];;) {
        bool has_old = find_next(old, class), has_new = find_next(new, class);
        if (!has_old && !has_new)
            break;
        int order = !has_new ? -1 : !has_old ? 1 : PK_COMPARE(old->next->hash, new->next->hash);
        uint32_t discriminator = order <= 0 ? old_hashes++ : all_hashes++;
        if (order <= 0)
            add_version(recasting, &unpackers[PK_OLD], old, discriminator);
        if (order >= 0)
            add_version(recasting, &unpackers[PK_NEW], new, discriminator);
    }
    for (struct pk_unpacker *unpacker = unpackers; unpacker < unpackers + PK_SIDES; unpacker++) {
        unpacker->body.targets = unpacker->targets.items;
        unpacker->body.target_count = (uint32_t)unpacker->targets.count;
        pk_body_seal(&unpacker->body, &unpacker->store);
    }
    return trees;
}

static void release(void *data)
{
    struct recasting *recasting = data;
    pk_vector_fini(&recasting->keys);
    pk_table_fini(&recasting->lone_names);
    for (int side = 0; side < PK_SIDES; side++)
        free(recasting->ids[side]);
    free(recasting);
}

static void list_if_lone(struct recasting *recasting, struct pk_hashed_name name)
{
    if (id_of(recasting, name.key) == PK_NONE)
        (void)pk_table_add(&recasting->lone_names, name);
}

static struct pk_hashed_name hashed(struct pk_text text)
{
    return (struct pk_hashed_name){pk_md5(text), text};
}

static void list_keys(struct recasting *recasting)
{
    pk_vector_reserve(&recasting->keys, recasting->sides[PK_OLD]->records.count +
                                            recasting->sides[PK_NEW]->records.count);
    bool has_one_class = true;
    for (int side = PK_NEW; side >= PK_OLD; side--) {
        const struct pk_instr_profile *profile = recasting->sides[side];
        const uint32_t *partners = recasting->pairing->partners[side];
        pk_name *ids = recasting->ids[side] = pk_alloc(profile->records.count, sizeof *ids);
        for (uint32_t i = 0; i < profile->records.count; i++) {
            has_one_class &=
                pk_class_of(profile->flags, &profile->records.items[i]) == recasting->class;
            if ((side == PK_OLD && partners[i] != PK_NONE) || !pk_starts_name(profile, i))
                continue;
            ids[i] = (pk_name)recasting->keys.count;
            *pk_vector_add(&recasting->keys) =
                side == PK_NEW ? (struct key){{partners[i], i}} : (struct key){{i, PK_NONE}};
        }
    }
    recasting->has_one_class = has_one_class;
}

static void list_lone_names(struct recasting *recasting, const pk_renamings *renamings)
{
    for (int side = 0; side < PK_SIDES; side++) {
        const struct pk_instr_profile *profile = recasting->sides[side];
        for (size_t i = 0; i < profile->spare_names.count; i++)
            list_if_lone(recasting, profile->spare_names.items[i]);
        for (size_t i = 0; i < profile->vtable_names.count; i++)
            list_if_lone(recasting, profile->vtable_names.items[i]);
    }
    for (size_t i = 0; i < renamings->count; i++)
        list_if_lone(recasting, hashed(renamings->items[i].old_name));
    list_if_lone(recasting, hashed(pk_text_of(PK_EXTERNAL_SYMBOL)));
}

static struct pk_text text_of(const struct recasting *recasting, size_t id)
{
    if (id >= recasting->keys.count)
        return pk_vector_at(&recasting->lone_names, id - recasting->keys.count)->text;
    const struct key *key = &recasting->keys.items[id];
    int side = key->firsts[PK_NEW] != PK_NONE ? PK_NEW : PK_OLD;
    return pk_instr_name(&recasting->sides[side]->records.items[key->firsts[side]]);
}

struct naming {
    const struct recasting *recasting;
    struct pk_profile *into;
};

static void name_range(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    const struct naming *naming = context;
    for (pk_name id = (pk_name)first; id < end; id++) {
        naming->into->names.entries.items[id] =
            (struct pk_name_entry){.text = text_of(naming->recasting, id)};
        naming->into->contexts.frames.items[id] = (struct pk_frame){0, PK_NONE, id};
    }
}

/* The table of names that INTO gets only points to their texts, and cannot be searched. */
static void name_keys(const struct recasting *recasting, struct pk_profile *into)
{
    size_t count = recasting->keys.count + recasting->lone_names.count;
    pk_vector_reserve(&into->names.entries, count);
    pk_vector_reserve(&into->contexts.frames, count);
    into->names.entries.count = into->contexts.frames.count = count;
    pk_parallel_ranges(into->threads, count, BATCH, name_range, &(struct naming){recasting, into});
}

struct pk_tree_source pk_recast_as_samples(struct pk_profile_pair *pair,
                                           const struct pk_instr_pairing *pairing,
                                           enum pk_record_class class,
                                           const pk_renamings *renamings)
{
    struct recasting *recasting = pk_alloc(1, sizeof *recasting);
    *recasting =
        (struct recasting){pairing,
                           {pk_paired_side(pairing, PK_OLD), pk_paired_side(pairing, PK_NEW)},
                           .class = class};
    list_keys(recasting);
    list_lone_names(recasting, renamings);
    name_keys(recasting, &pair->sides[PK_NEW]);
    recasting->unknown = id_of(recasting, pk_md5(pk_text_of(PK_EXTERNAL_SYMBOL)));
    for (size_t i = 0; i < renamings->count; i++) {
        pk_name to = id_of(recasting, renamings->items[i].key);
        if (to != PK_NONE && has_either(recasting, (pk_context)to))
            pk_pair_note_rename(pair, id_of(recasting, pk_md5(renamings->items[i].old_name)), to);
    }
    return (struct pk_tree_source){recasting, has_either, unpack,
                                   release,   prefetch,   .is_unsorted = true};
}
