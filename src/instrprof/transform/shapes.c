/* Makes one record of those that have one name and hash, and differ in shape. */
#include "base/saturate.h"
#include "instrprof/transform/transform.h"

struct resolution {
    const pk_build_shapes *builds;
    bool by_precedence;
    pk_shape_conflicts *conflicts;
    struct pk_instr_store *store;
};

/* The records of one name and hash, by shape. */
struct rivals {
    const struct pk_instr_record *first, *end;
};

/* Pseudo counts are not added to real ones. */
static uint64_t size_of(const struct pk_instr_record *record, enum pk_record_part part)
{
    return 2 * (uint64_t)pk_part_size(record, part) +
           (part == PK_COUNTERS_PART && !pk_is_pseudo(record));
}

/* What speaks for one size of a part. */
struct support {
    const struct pk_instr_record *record; /* of those that have the size, the one with precedence */
    bool is_built;
    uint64_t weight;
};

static struct support support_for(const struct resolution *resolution, struct rivals rivals,
                                  const struct pk_instr_record *record, enum pk_record_part part)
{
    struct support support = {record, .is_built = pk_builds_have(resolution->builds, record, part)};
    for (const struct pk_instr_record *rival = rivals.first; rival < rivals.end; rival++) {
        if (size_of(rival, part) != size_of(record, part))
            continue;
        support.weight = pk_saturating_add(support.weight, pk_part_weight(rival, part));
        if (rival->precedence < support.record->precedence)
            support.record = rival;
    }
    return support;
}

static bool beats(const struct resolution *resolution, struct support a, struct support b,
                  enum pk_record_part part)
{
    if (a.is_built != b.is_built)
        return a.is_built;
    if (resolution->by_precedence && a.record->precedence != b.record->precedence)
        return a.record->precedence < b.record->precedence;
    return a.weight != b.weight ? a.weight > b.weight
                                : size_of(a.record, part) < size_of(b.record, part);
}

/* Returns a record whose size of PART stays, or NULL if none has it. Notes the others. */
static const struct pk_instr_record *choose(const struct resolution *resolution,
                                            struct rivals rivals, enum pk_record_part part)
{
    struct support best = {0};
    for (const struct pk_instr_record *rival = rivals.first; rival < rivals.end; rival++) {
        if (!size_of(rival, part) ||
            (best.record && size_of(rival, part) == size_of(best.record, part)))
            continue;
        struct support support = support_for(resolution, rivals, rival, part);
        if (!best.record || beats(resolution, support, best, part))
            best = support;
    }
    for (const struct pk_instr_record *rival = rivals.first; best.record && rival < rivals.end;
         rival++)
        if (size_of(rival, part) && size_of(rival, part) != size_of(best.record, part))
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
    while (size_of(rivals.first, PK_COUNTERS_PART) != size_of(winner, PK_COUNTERS_PART))
        rivals.first++;
    while (size_of(rivals.end - 1, PK_COUNTERS_PART) != size_of(winner, PK_COUNTERS_PART))
        rivals.end--;
    return rivals.end - rivals.first == 1 ? *winner : sum_of(resolution, rivals);
}

void pk_instr_resolve_shapes(struct pk_instr_profile *profile, const pk_build_shapes *builds,
                             bool by_precedence, pk_shape_conflicts *conflicts)
{
    if (!profile->may_have_conflicts)
        return;
    struct resolution resolution = {builds, by_precedence, conflicts, profile->stores};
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
