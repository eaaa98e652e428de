#include "bolt/profile.h"

#include <stdatomic.h>

#include "base/parallel.h"
#include "base/saturate.h"
#include "base/sort.h"

enum { GROUPS_PER_BATCH = 64 };

const char *pk_bolt_form_name(enum pk_bolt_form form)
{
    static const char *const names[] = {
        [PK_BOLT_UNDECIDED] = "no records",
        [PK_FDATA_BRANCHES] = "fdata with branches",
        [PK_FDATA_SAMPLES] = "fdata without branches (no_lbr)",
        [PK_PREAGG_BRANCHES] = "pre-aggregated branches",
        [PK_PREAGG_SAMPLES] = "pre-aggregated samples",
    };
    return names[form];
}

pk_name pk_bolt_intern(struct pk_bolt_profile *profile, struct pk_text name)
{
    pk_name id = pk_names_intern_verbatim(&profile->names, name);
    if (id == profile->groups.count)
        *pk_vector_add(&profile->groups) = (struct pk_bolt_group){0};
    return id;
}

void pk_bolt_intern_all(struct pk_bolt_profile *profile, const struct pk_name_entry *names,
                        size_t count, pk_name *ids)
{
    pk_names_intern_all(&profile->names, names, count, ids);
    while (profile->groups.count < pk_names_count(&profile->names))
        *pk_vector_add(&profile->groups) = (struct pk_bolt_group){0};
}

PK_INLINE uint32_t hash_key(const struct pk_bolt_key *key)
{
    uint64_t types, names = (uint64_t)key->names[1] << 32 | key->names[0];
    memcpy(&types, key->types, sizeof types);
    return (uint32_t)pk_hash_pair(pk_mix_pair(key->offsets[0], key->offsets[1]) + names,
                                  key->offsets[2] ^ types << 32);
}

/*
 * Old room is not used again, so a group starts with some to spare: other runs of a program mostly
 * take the same branches. ARRIVING records are being added.
 */
static void grow_group(struct pk_bolt_group *group, size_t arriving, struct pk_arena *arena)
{
    struct pk_bolt_group old = *group;
    size_t capacity = PK_MAX(2 * old.records.count, arriving + arriving / 4 + 1);
    pk_index_move(&group->index, capacity, arena);
    group->records.capacity = capacity;
    group->records.items = pk_arena_alloc(arena, capacity * sizeof *group->records.items);
    if (old.records.count)
        memcpy(group->records.items, old.records.items,
               old.records.count * sizeof *old.records.items);
}

PK_INLINE struct pk_bolt_record *find_record(const struct pk_bolt_group *group,
                                             const struct pk_bolt_key *key, uint32_t hash)
{
    struct pk_lookup lookup = pk_index_lookup(&group->index, hash);
    for (uint32_t id; pk_lookup_next(&lookup, &id);)
        if (memcmp(&group->records.items[id].key, key, sizeof *key) == 0)
            return &group->records.items[id];
    return NULL;
}

static void add_to_group(struct pk_bolt_group *group, const struct pk_bolt_record *records,
                         size_t count, struct pk_arena *arena, bool *saturated)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t hash = hash_key(&records[i].key);
        struct pk_bolt_record *known = find_record(group, &records[i].key, hash);
        if (known) {
            pk_count_add(&known->count, records[i].count, saturated);
            pk_count_add(&known->mispredicted, records[i].mispredicted, saturated);
            continue;
        }
        if (group->records.count == group->records.capacity)
            grow_group(group, count, arena);
        pk_index_add(&group->index, hash, (uint32_t)group->records.count);
        group->records.items[group->records.count++] = records[i];
    }
}

void pk_bolt_add_all(struct pk_bolt_profile *profile, pk_name first,
                     const struct pk_bolt_record *records, size_t count)
{
    add_to_group(&profile->groups.items[first], records, count, profile->arenas,
                 &profile->saturated);
}

void pk_bolt_add(struct pk_bolt_profile *profile, pk_name first,
                 const struct pk_bolt_record *record)
{
    pk_bolt_add_all(profile, first, record, 1);
}

static void prefetch(const void *bytes, size_t size)
{
    enum { LINE_BYTES = 64, MAX_BYTES = 16384 };
    for (size_t at = 0; at < size && at < MAX_BYTES; at += LINE_BYTES)
        __builtin_prefetch((const char *)bytes + at);
}

void pk_bolt_prefetch(const struct pk_bolt_profile *profile, pk_name first, size_t count)
{
    enum { MAX_SPARSENESS = 4 };
    const struct pk_bolt_group *group = &profile->groups.items[first];
    if (group->records.count > MAX_SPARSENESS * count)
        return;
    if (group->index.slots)
        prefetch(group->index.slots, (group->index.mask + 1) * sizeof *group->index.slots);
    prefetch(group->records.items, group->records.count * sizeof *group->records.items);
}

static void rename_locations(struct pk_bolt_key *key, const pk_name *new_ids)
{
    for (size_t i = 1; i < pk_bolt_location_count(key->types[0]); i++)
        key->names[i - 1] = new_ids[key->names[i - 1]];
}

struct absorbing {
    struct pk_bolt_profile *profile, *other;
    const pk_name *new_ids;
    atomic_bool saturated;
};

static void absorb_group(void *context, size_t name, unsigned worker)
{
    struct absorbing *absorbing = context;
    struct pk_bolt_group *from = &absorbing->other->groups.items[name];
    struct pk_bolt_group *into = &absorbing->profile->groups.items[absorbing->new_ids[name]];
    pk_bolt_prefetch(absorbing->profile, absorbing->new_ids[name], from->records.count);
    bool saturated = false;
    for (size_t i = 0; i < from->records.count; i++)
        rename_locations(&from->records.items[i].key, absorbing->new_ids);
    add_to_group(into, from->records.items, from->records.count,
                 &absorbing->profile->arenas[worker], &saturated);
    if (saturated)
        absorbing->saturated = true;
}

void pk_bolt_absorb(struct pk_bolt_profile *profile, struct pk_bolt_profile *other,
                    unsigned threads)
{
    if (!profile->groups.count) {
        struct pk_bolt_profile empty = *profile;
        *profile = *other;
        *other = empty;
    }
    pk_name *new_ids = pk_alloc(other->groups.count + 1, sizeof *new_ids);
    pk_bolt_intern_all(profile, other->names.entries.items, other->groups.count, new_ids);
    struct absorbing absorbing = {profile, other, new_ids, other->saturated};
    pk_parallel_each(PK_MIN(threads, PK_BOLT_ARENAS), other->groups.count, absorb_group,
                     &absorbing);
    profile->saturated |= absorbing.saturated;
    free(new_ids);
    pk_bolt_fini(other);
}

void pk_bolt_scale(struct pk_bolt_profile *profile, struct pk_ratio weight)
{
    for (size_t name = 0; name < profile->groups.count; name++) {
        struct pk_bolt_group *group = &profile->groups.items[name];
        for (size_t i = 0; i < group->records.count; i++) {
            struct pk_bolt_record *record = &group->records.items[i];
            record->count = pk_scale_count(record->count, weight, &profile->saturated);
            record->mispredicted =
                pk_scale_count(record->mispredicted, weight, &profile->saturated);
        }
    }
}

PK_INLINE int compare_records(const void *left, const void *right)
{
    const struct pk_bolt_key *a = left, *b = right;
    if (a->offsets[0] != b->offsets[0])
        return PK_COMPARE(a->offsets[0], b->offsets[0]);
    for (size_t i = 0; i < 2; i++) {
        if (a->names[i] != b->names[i])
            return PK_COMPARE(a->names[i], b->names[i]);
        if (a->offsets[i + 1] != b->offsets[i + 1])
            return PK_COMPARE(a->offsets[i + 1], b->offsets[i + 1]);
    }
    return memcmp(a->types, b->types, sizeof a->types);
}

struct settling {
    struct pk_bolt_group *from, *to;
    const pk_name *new_ids; /* NULL if none changed */
    atomic_bool saturated;
};

static void settle_group(struct settling *settling, size_t name)
{
    struct pk_bolt_group group = settling->from[name];
    group.index = (struct pk_index){0};
    for (size_t i = 0; i < group.records.count; i++) {
        struct pk_bolt_record *record = &group.records.items[i];
        if (settling->new_ids)
            rename_locations(&record->key, settling->new_ids);
        if ((record->count | record->mispredicted) > INT64_MAX)
            settling->saturated = true;
        record->count = pk_bolt_readable_count(record->count);
        record->mispredicted = pk_bolt_readable_count(record->mispredicted);
    }
    pk_sort(group.records.items, group.records.count, sizeof *group.records.items, compare_records);
    settling->to[settling->new_ids ? settling->new_ids[name] : name] = group;
}

static void settle_groups(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    struct settling *settling = context;
    for (size_t name = first; name < end; name++) {
        const struct pk_bolt_group *next = &settling->from[PK_MIN(name + 1, end - 1)];
        prefetch(next->records.items, next->records.count * sizeof *next->records.items);
        settle_group(settling, name);
    }
}

void pk_bolt_settle(struct pk_bolt_profile *profile, unsigned threads)
{
    size_t count = profile->groups.count;
    if (!count)
        return;
    pk_name *new_ids = pk_names_sort(&profile->names, threads);
    struct settling settling = {profile->groups.items, pk_alloc(count, sizeof *settling.to),
                                new_ids, profile->saturated};
    pk_parallel_ranges(threads, count, GROUPS_PER_BATCH, settle_groups, &settling);
    profile->saturated = settling.saturated;
    free(settling.from);
    free(new_ids);
    profile->groups.items = settling.to;
    profile->groups.capacity = count;
}

size_t pk_bolt_record_count(const struct pk_bolt_profile *profile)
{
    size_t count = 0;
    for (size_t name = 0; name < profile->groups.count; name++)
        count += profile->groups.items[name].records.count;
    return count;
}

uint64_t pk_bolt_total(const struct pk_bolt_profile *profile)
{
    uint64_t total = 0;
    for (size_t name = 0; name < profile->groups.count; name++) {
        const struct pk_bolt_group *group = &profile->groups.items[name];
        for (size_t i = 0; i < group->records.count; i++)
            pk_add_to(&total, pk_bolt_record_samples(&group->records.items[i]));
    }
    return total;
}

void pk_bolt_fini(struct pk_bolt_profile *profile)
{
    for (size_t i = 0; i < PK_BOLT_ARENAS; i++)
        pk_arena_fini(&profile->arenas[i]);
    pk_vector_fini(&profile->groups);
    pk_names_fini(&profile->names);
    free(profile->header.event);
    *profile = (struct pk_bolt_profile){0};
}

struct pk_text pk_fdata_symbol(struct pk_text name)
{
    const char *slash = memrchr(name.start, '/', name.length);
    uint64_t number;
    if (!slash || !pk_text_to_u64(pk_text_between(slash + 1, pk_text_end(name)), &number))
        return name;
    return pk_text_between(name.start, memchr(name.start, '/', name.length));
}
