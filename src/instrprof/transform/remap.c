/* Renames functions, by a file or after a newer profile. */
#include "base/parallel.h"
#include "instrprof/transform/transform.h"
#include "names/remapping.h"
#include "names/stem.h"

struct renaming {
    uint64_t key; /* the hash of the old name */
    struct pk_hashed_name to;
};

struct remapping {
    struct pk_instr_profile *profile;
    PK_TABLE(struct renaming) renamings;
};

static void add_renaming(void *context, struct pk_text old_name, struct pk_text new_name)
{
    struct remapping *remapping = context;
    struct renaming renaming = {pk_md5(old_name), {pk_md5(new_name), new_name}};
    if (pk_table_find(&remapping->renamings, &renaming.key) != PK_NONE)
        return;
    renaming.to.text.start =
        pk_arena_string(&remapping->profile->stores->arena, new_name.start, new_name.length);
    (void)pk_table_add(&remapping->renamings, renaming);
}

/* NULL if the name stays. */
static const struct pk_hashed_name *new_name_of(const struct remapping *remapping, uint64_t hash)
{
    uint32_t id = pk_table_find(&remapping->renamings, &hash);
    return id == PK_NONE ? NULL : &pk_vector_at(&remapping->renamings, id)->to;
}

/* NAMES gets the new name, in case no record has it. */
static void rename_mention(const struct remapping *remapping, uint64_t *hash,
                           pk_hashed_names *names)
{
    const struct pk_hashed_name *name = new_name_of(remapping, *hash);
    if (!name)
        return;
    *hash = name->key;
    pk_instr_keep_name(remapping->profile, names, *name);
}

static void rename_values(const struct remapping *remapping, struct pk_value_sites sites,
                          pk_hashed_names *names)
{
    for (size_t site = 0; site < sites.count; site++)
        for (size_t i = 0; i < sites.items[site].count; i++)
            rename_mention(remapping, &sites.items[site].values[i].value, names);
}

struct searching {
    const struct remapping *remapping;
    bool *is_affected; /* by record */
};

static void find_affected(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    enum { AHEAD = 16 };
    const struct searching *searching = context;
    const struct pk_instr_record *records = searching->remapping->profile->records.items;
    pk_hashes hashes = {0};
    for (size_t i = first; i < end; i++) {
        if (i + AHEAD < end && records[i + AHEAD].extras)
            pk_instr_prefetch_counts(&records[i + AHEAD]);
        hashes.count = 0;
        *pk_vector_add(&hashes) = records[i].name_hash;
        pk_list_mentioned(&hashes, &records[i]);
        while (hashes.count && !new_name_of(searching->remapping, *pk_vector_last(&hashes)))
            hashes.count--;
        searching->is_affected[i] = hashes.count;
    }
    pk_vector_fini(&hashes);
}

/* All threads find the few records that change. */
static void rename_all(const struct remapping *remapping)
{
    enum { BATCH = 4096 };
    struct pk_instr_profile *profile = remapping->profile;
    bool *is_affected = pk_alloc(profile->records.count, sizeof *is_affected);
    pk_parallel_ranges(profile->threads, profile->records.count, BATCH, find_affected,
                       &(struct searching){remapping, is_affected});
    for (size_t i = 0; i < profile->records.count; i++) {
        if (!is_affected[i])
            continue;
        struct pk_instr_record *record = &profile->records.items[i];
        const struct pk_hashed_name *name = new_name_of(remapping, record->name_hash);
        if (name) {
            record->name = name->text.start;
            record->name_length = (uint32_t)name->text.length;
            record->name_hash = name->key;
        }
        rename_values(remapping, pk_sites_of(record, PK_CALL_TARGET_VALUES), &profile->spare_names);
        rename_values(remapping, pk_sites_of(record, PK_VTABLE_VALUES), &profile->vtable_names);
    }
    free(is_affected);
    for (size_t i = 0; i < profile->traces.kept.count; i++) {
        const struct pk_temporal_trace *trace = &profile->traces.kept.items[i];
        for (size_t step = 0; step < trace->functions.count; step++)
            rename_mention(remapping, &trace->functions.items[step], &profile->spare_names);
    }
}

struct pk_error *pk_instr_remap(struct pk_instr_profile *profile, const char *remapping_file)
{
    struct remapping remapping = {.profile = profile};
    struct pk_error *error = pk_read_remapping(remapping_file, add_renaming, &remapping);
    if (!error)
        rename_all(&remapping);
    pk_table_fini(&remapping.renamings);
    return error;
}

static void take_successors(struct pk_instr_profile *profile, unsigned user,
                            const struct pk_compared_name *names, size_t count)
{
    struct remapping remapping = {.profile = profile};
    for (size_t i = 0; i < count; i++)
        if (names[i].users & user && names[i].successor != PK_NONE)
            add_renaming(&remapping, names[i].text, names[names[i].successor].text);
    if (remapping.renamings.count) {
        rename_all(&remapping);
        pk_instr_settle(profile);
    }
    pk_table_fini(&remapping.renamings);
}

typedef PK_VECTOR(struct pk_compared_name) name_list;

/* A name that both sides have is listed only if that is WANTED_FROM_BOTH. */
static name_list list_names(const struct pk_instr_pairing *pairing, bool wanted_from_both)
{
    name_list names = {0};
    for (int side = 0; side < PK_SIDES; side++) {
        const pk_instr_records *records = &pk_paired_side(pairing, side)->records;
        for (size_t i = 0; i < records->count; i++) {
            bool is_in_both = pairing->partners[side][i] != PK_NONE;
            const struct pk_instr_record *record = &records->items[i];
            if ((is_in_both && (!wanted_from_both || side == PK_NEW)) ||
                (i && record[-1].name_hash == record->name_hash))
                continue;
            *pk_vector_add(&names) = (struct pk_compared_name){
                pk_instr_name(record), .users = is_in_both       ? PK_IN_OLD | PK_IN_NEW
                                                : side == PK_OLD ? PK_IN_OLD
                                                                 : PK_IN_NEW};
        }
    }
    return names;
}

/* Of several names that have become one, reports give the first in name order. */
static void note_renaming(pk_renamings *renamings, struct pk_text old_name, struct pk_text new_name)
{
    struct pk_renaming renaming = {pk_md5(new_name), old_name, new_name};
    uint32_t id = pk_table_find(renamings, &renaming.key);
    if (id == PK_NONE)
        (void)pk_table_add(renamings, renaming);
    else if (pk_text_compare(old_name, pk_vector_at(renamings, id)->old_name) < 0)
        renamings->items[id] = renaming;
}

void pk_instr_follow_renames(struct pk_instr_profile *old, struct pk_instr_profile *new,
                             bool joins_all, pk_renamings *renamings,
                             struct pk_instr_pairing *pairing)
{
    pk_pair_records(pairing, old, new);
    name_list names = list_names(pairing, joins_all);
    if (pk_find_successors(names.items, names.count, joins_all, old->threads)) {
        take_successors(old, PK_IN_OLD, names.items, names.count);
        take_successors(new, PK_IN_NEW, names.items, names.count);
        pk_pair_records(pairing, old, new);
    }
    for (size_t i = 0; i < names.count; i++) {
        uint32_t to = names.items[i].successor;
        if (to != PK_NONE && pk_is_rename(&names.items[i], &names.items[to]))
            note_renaming(renamings, names.items[i].text, names.items[to].text);
    }
    pk_vector_fini(&names);
}
