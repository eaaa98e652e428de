/* Renames functions, by a file or after a newer profile. */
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

static void rename_all(const struct remapping *remapping)
{
    struct pk_instr_profile *profile = remapping->profile;
    for (size_t i = 0; i < profile->records.count; i++) {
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
        pk_instr_sort(profile);
    }
    pk_table_fini(&remapping.renamings);
}

struct name_index {
    uint64_t key; /* the hash of a name; its id is the name's index in the list */
};

void pk_instr_follow_renames(struct pk_instr_profile *old, struct pk_instr_profile *new,
                             bool joins_all, pk_renamings *renamings)
{
    PK_TABLE(struct name_index) seen = {0};
    PK_VECTOR(struct pk_compared_name) names = {0};
    for (unsigned user = PK_IN_OLD; user <= PK_IN_NEW; user++) {
        const struct pk_instr_profile *profile = user == PK_IN_OLD ? old : new;
        for (size_t i = 0; i < profile->records.count; i++) {
            const struct pk_instr_record *record = &profile->records.items[i];
            uint32_t id = pk_table_find(&seen, &record->name_hash);
            if (id == PK_NONE) {
                id = pk_table_add(&seen, ((struct name_index){record->name_hash}));
                *pk_vector_add(&names) = (struct pk_compared_name){.text = pk_instr_name(record)};
            }
            pk_vector_at(&names, id)->users |= user;
        }
    }
    pk_find_successors(names.items, names.count, joins_all, old->threads);
    take_successors(old, PK_IN_OLD, names.items, names.count);
    take_successors(new, PK_IN_NEW, names.items, names.count);
    for (size_t i = 0; i < names.count; i++) {
        uint32_t to = names.items[i].successor;
        if (to == PK_NONE || !pk_is_rename(&names.items[i], &names.items[to]))
            continue;
        struct pk_renaming renaming = {pk_vector_at(&seen, to)->key, names.items[i].text,
                                       names.items[to].text};
        if (pk_table_find(renamings, &renaming.key) == PK_NONE)
            (void)pk_table_add(renamings, renaming);
    }
    pk_vector_fini(&names);
    pk_table_fini(&seen);
}
