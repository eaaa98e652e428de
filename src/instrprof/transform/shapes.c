/* Makes one record of those that have one name and hash, and differ in shape. */
#include "base/saturate.h"
#include "instrprof/transform/transform.h"

struct resolution {
    const pk_build_shapes *builds;
    enum pk_checksum_policy policy;
    pk_shape_conflicts *conflicts;
    struct pk_instr_store *store;
};

/* The records of one name and hash, by shape. */
struct rivals {
    const struct pk_instr_record *first, *end;
};

/* The size of PART as a key, in which pseudo counts differ from equally many real counters. */
static uint64_t size_key(const struct pk_instr_record *record, enum pk_record_part part)
{
    return 2 * (uint64_t)pk_part_size(record, part) +
           (part == PK_COUNTERS_PART && !pk_is_pseudo(record));
}

/* What speaks for one size of a part. */
struct support {
    uint64_t key;                         /* the size */
    const struct pk_instr_record *record; /* of those that have it, the one with precedence */
    bool is_built;
    uint64_t weight;
};

typedef PK_TABLE(struct support) support_table;

static void add_support(support_table *sizes, const pk_build_shapes *builds,
                        const struct pk_instr_record *record, enum pk_record_part part)
{
    uint64_t size = size_key(record, part);
    uint32_t id = pk_table_find(sizes, &size);
    if (id == PK_NONE)
        id = pk_table_add(
            sizes,
            ((struct support){size, record, .is_built = pk_builds_have(builds, record, part)}));
    struct support *support = pk_vector_at(sizes, id);
    pk_add_to(&support->weight, pk_part_weight(record, part));
    if (record->precedence < support->record->precedence)
        support->record = record;
}

static struct pk_rival rival_of(struct support support)
{
    return (struct pk_rival){support.is_built, support.record->precedence, support.weight,
                             support.key};
}

/* Returns a record whose size of PART stays, or NULL if none has it. Notes the others. */
static const struct pk_instr_record *choose(const struct resolution *resolution,
                                            struct rivals rivals, enum pk_record_part part)
{
    support_table sizes = {0};
    for (const struct pk_instr_record *rival = rivals.first; rival < rivals.end; rival++)
        if (size_key(rival, part))
            add_support(&sizes, resolution->builds, rival, part);
    struct support best = {0};
    for (size_t i = 0; i < sizes.count; i++)
        if (!i || pk_rival_beats(rival_of(sizes.items[i]), rival_of(best), resolution->policy))
            best = sizes.items[i];
    pk_table_fini(&sizes);
    for (const struct pk_instr_record *rival = rivals.first; best.record && rival < rivals.end;
         rival++)
        if (size_key(rival, part) && size_key(rival, part) != best.key)
            *pk_vector_add(resolution->conflicts) = (struct pk_shape_conflict){
                *rival, *best.record, part,
                best.is_built && !pk_builds_have(resolution->builds, rival, part)};
    return best.record;
}

/* RECORD with parts of these SIZES, which are empty where its own differ. The rest is shared. */
static struct pk_instr_record reshaped(struct pk_instr_record record, const uint32_t *sizes,
                                       struct pk_arena *arena)
{
    const struct pk_instr_record old = record;
    record.extras = pk_instr_extras_new(arena, sizes, sizes[PK_BITMAP_PART]);
    memset(record.extras->bitmap, 0, sizes[PK_BITMAP_PART]);
    if (!old.extras)
        return record;
    record.extras->uniformity = old.extras->uniformity;
    record.extras->is_sum = old.extras->is_sum;
    if (old.extras->bitmap_size == sizes[PK_BITMAP_PART])
        record.extras->bitmap = old.extras->bitmap;
    for (enum pk_value_kind kind = 0; kind < PK_VALUE_KINDS; kind++) {
        struct pk_value_sites sites = pk_sites_of(&old, kind);
        if (sites.count == sizes[kind])
            memcpy(pk_sites_of(&record, kind).items, sites.items,
                   sites.count * sizeof *sites.items);
    }
    return record;
}

/* The RIVALS have equally many counters. They stay as they are, since conflicts point into them. */
static struct pk_instr_record sum_of(const struct resolution *resolution, struct rivals rivals)
{
    uint32_t sizes[PK_COUNTERS_PART];
    for (enum pk_record_part part = 0; part < PK_COUNTERS_PART; part++) {
        const struct pk_instr_record *winner = choose(resolution, rivals, part);
        sizes[part] = winner ? (uint32_t)pk_part_size(winner, part) : 0;
    }
    struct pk_instr_store *store = resolution->store;
    struct pk_instr_record sum = {0};
    for (const struct pk_instr_record *rival = rivals.first; rival < rivals.end; rival++) {
        struct pk_instr_record term = reshaped(*rival, sizes, &store->arena);
        struct pk_instr_input input = {PK_RATIO_ONE, .precedence = rival->precedence};
        if (rival == rivals.first)
            sum = pk_instr_record_copy(&term, &input, store);
        else
            pk_instr_record_add(&sum, &term, &input, store);
    }
    pk_instr_rank_values(&sum, store);
    return sum;
}

static struct pk_instr_record resolve(const struct resolution *resolution, struct rivals rivals)
{
    const struct pk_instr_record *winner = choose(resolution, rivals, PK_COUNTERS_PART);
    assert(winner);
    while (size_key(rivals.first, PK_COUNTERS_PART) != size_key(winner, PK_COUNTERS_PART))
        rivals.first++;
    while (size_key(rivals.end - 1, PK_COUNTERS_PART) != size_key(winner, PK_COUNTERS_PART))
        rivals.end--;
    return rivals.end - rivals.first == 1 ? *winner : sum_of(resolution, rivals);
}

void pk_instr_resolve_shapes(struct pk_instr_profile *profile, const pk_build_shapes *builds,
                             enum pk_checksum_policy policy, pk_shape_conflicts *conflicts)
{
    if (!profile->may_have_conflicts)
        return;
    struct resolution resolution = {builds, policy, conflicts, profile->stores};
    struct pk_instr_record *records = profile->records.items;
    size_t kept = 0;
    for (size_t first = 0, end; first < profile->records.count; first = end) {
        for (end = first + 1; end < profile->records.count &&
                              records[end].name == records[first].name &&
                              records[end].hash == records[first].hash;)
            end++;
        records[kept] = end - first == 1
                            ? records[first]
                            : resolve(&resolution, (struct rivals){records + first, records + end});
        profile->may_have_overflows |= records[kept++].overflowed_in != 0;
    }
    profile->records.count = kept;
}
