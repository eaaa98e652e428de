#include "instrprof/model/record.h"

#include "base/saturate.h"
#include "base/sort.h"
#include "kind/conflicts.h"

void pk_instr_store_fini(struct pk_instr_store *store)
{
    pk_arena_fini(&store->arena);
    pk_vector_fini(&store->scratch);
}

struct pk_instr_extras *pk_instr_extras_new(struct pk_arena *arena,
                                            const uint32_t site_counts[PK_VALUE_KINDS],
                                            size_t bitmap_size)
{
    size_t size =
        sizeof(struct pk_instr_extras) + pk_site_total(site_counts) * sizeof(struct pk_value_site);
    struct pk_instr_extras *extras = memset(pk_arena_alloc(arena, size + bitmap_size), 0, size);
    memcpy(extras->site_counts, site_counts, sizeof extras->site_counts);
    extras->bitmap_size = (uint32_t)bitmap_size;
    extras->bitmap = (uint8_t *)extras + size;
    return extras;
}

struct pk_uniformity *pk_need_uniformity(struct pk_instr_record *record, struct pk_arena *arena)
{
    if (!record->extras)
        record->extras = pk_instr_extras_new(arena, (uint32_t[PK_VALUE_KINDS]){0}, 0);
    size_t size = record->counter_count * sizeof(struct pk_uniformity);
    if (!record->extras->uniformity)
        record->extras->uniformity = memset(pk_arena_alloc(arena, size), 0, size);
    return record->extras->uniformity;
}

static bool has_same_uniformity(const struct pk_instr_record *a, const struct pk_instr_record *b)
{
    const struct pk_uniformity *left = pk_uniformity_of(a), *right = pk_uniformity_of(b);
    for (size_t i = 0; left && right && i < a->counter_count; i++)
        if (pk_is_uniform(left[i]) != pk_is_uniform(right[i]))
            return false;
    return !left == !right;
}

bool pk_instr_records_equal(const struct pk_instr_record *a, const struct pk_instr_record *b)
{
    if (a->hash != b->hash || pk_compare_shapes(a, b) != 0 ||
        memcmp(a->counters, b->counters, a->counter_count * sizeof *a->counters) != 0)
        return false;
    if (!a->extras || !b->extras)
        return true;
    for (size_t i = 0; i < pk_all_sites(a).count; i++) {
        const struct pk_value_site *left = &a->extras->sites[i], *right = &b->extras->sites[i];
        if (left->count != right->count ||
            (left->count &&
             memcmp(left->values, right->values, left->count * sizeof *left->values) != 0))
            return false;
    }
    return memcmp(a->extras->bitmap, b->extras->bitmap, a->extras->bitmap_size) == 0 &&
           has_same_uniformity(a, b);
}

uint64_t pk_counter_sum(const struct pk_instr_record *record)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < record->counter_count; i++)
        pk_add_to(&sum, record->counters[i]);
    return pk_is_pseudo(record) ? 0 : sum;
}

uint64_t pk_counter_max(const struct pk_instr_record *record)
{
    uint64_t max = 0;
    for (size_t i = 0; i < record->counter_count; i++)
        max = PK_MAX(max, record->counters[i]);
    return pk_is_pseudo(record) ? 0 : max;
}

bool pk_instr_record_ran(const struct pk_instr_record *record)
{
    for (size_t i = 0; i < record->counter_count; i++)
        if (record->counters[i])
            return true;
    for (size_t i = 0; i < pk_bitmap_size(record); i++)
        if (record->extras->bitmap[i])
            return true;
    return false;
}

static void note_overflow(struct pk_instr_record *record, bool saturated, uint32_t position)
{
    if (PK_UNLIKELY(saturated) && !record->overflowed_in)
        record->overflowed_in = position + 1;
}

static void copy_values(struct pk_value *into, const struct pk_value_site *from,
                        struct pk_ratio weight, bool *saturated)
{
    for (size_t i = 0; i < from->count; i++) {
        into[i] = from->values[i];
        if (!pk_ratio_is_one(weight))
            into[i].count = pk_scale_count(into[i].count, weight, saturated);
    }
}

/* Leaves SITE with COUNT values, and room for ROOM. What it held is lost if it has to move. */
static void resize_site(struct pk_value_site *site, size_t count, size_t room,
                        struct pk_arena *arena)
{
    if (room > site->capacity) {
        room = PK_MAX(room, 2 * (size_t)site->capacity);
        site->values = pk_arena_alloc(arena, room * sizeof *site->values);
        site->capacity = room & INT32_MAX;
    }
    site->count = (uint32_t)count;
    site->is_growing = false;
}

void pk_instr_set_sites(struct pk_instr_record *into, const struct pk_value_site *from,
                        const struct pk_instr_input *input, struct pk_instr_store *store)
{
    struct pk_value_sites sites = pk_all_sites(into);
    bool saturated = false;
    for (size_t i = 0; i < sites.count; i++) {
        resize_site(&sites.items[i], from[i].count, from[i].count, &store->arena);
        copy_values(sites.items[i].values, &from[i], input->weight, &saturated);
    }
    into->extras->is_sum = false;
    note_overflow(into, saturated, input->position);
}

PK_ORDER(larger_count_first, struct pk_value, PK_FALLING(count));

PK_ORDER(by_value, struct pk_value, PK_THEN(PK_RISING(value), PK_FALLING(count)));

/* Sorts by value and sums equal values, except unknown names, which may be different functions. */
static size_t sum_by_value(struct pk_value *values, size_t count, enum pk_value_kind kind,
                           bool *saturated)
{
    pk_sort(values, count, sizeof *values, by_value);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_unknown = kind != PK_MEMOP_SIZE_VALUES && !values[i].value;
        if (kept && values[kept - 1].value == values[i].value && !is_unknown)
            pk_count_add(&values[kept - 1].count, values[i].count, saturated);
        else
            values[kept++] = values[i];
    }
    return kept;
}

/* A site with this many values takes new ones at its end, and is summed only when that is full. */
enum { MANY_VALUES = 64 };

/* ADDED is sorted by value. False, with nothing done, if the site must be summed first. */
static bool append_values(struct pk_value_site *site, const struct pk_value *added, size_t count,
                          enum pk_value_kind kind, bool *saturated)
{
    size_t unknown = 0;
    while (kind != PK_MEMOP_SIZE_VALUES && unknown < count && !added[unknown].value)
        unknown++;
    if (!site->is_growing || site->count + count > site->capacity ||
        (unknown && (unknown > site->count || site->values[unknown - 1].value)))
        return false;
    for (size_t i = 0; i < unknown; i++)
        pk_count_add(&site->values[i].count, added[i].count, saturated);
    for (size_t i = unknown; i < count; i++)
        site->values[site->count++] = added[i];
    return true;
}

/* Unknown names pair off by rank, so that the sum does not depend on the order of adding. */
static void add_site(struct pk_value_site *into, const struct pk_value_site *from,
                     enum pk_value_kind kind, struct pk_ratio weight, struct pk_instr_store *store,
                     bool *saturated)
{
    pk_vector_reserve(&store->scratch, 2 * (size_t)from->count + into->count);
    struct pk_value *added = store->scratch.items, *sum = added + from->count;
    copy_values(added, from, weight, saturated);
    size_t added_count = sum_by_value(added, from->count, kind, saturated);
    if (append_values(into, added, added_count, kind, saturated))
        return;
    size_t own_count = sum_by_value(into->values, into->count, kind, saturated), own = 0, count = 0;
    for (size_t i = 0; i < added_count; i++) {
        while (own < own_count && into->values[own].value < added[i].value)
            sum[count++] = into->values[own++];
        sum[count] = added[i];
        if (own < own_count && into->values[own].value == added[i].value)
            pk_count_add(&sum[count].count, into->values[own++].count, saturated);
        count++;
    }
    while (own < own_count)
        sum[count++] = into->values[own++];
    resize_site(into, count, count < MANY_VALUES ? count : 2 * count, &store->arena);
    into->is_growing = count >= MANY_VALUES;
    for (size_t i = 0; i < count; i++)
        into->values[i] = sum[i];
}

void pk_instr_add_sites(struct pk_instr_record *into, const struct pk_value_site *from,
                        const struct pk_instr_input *input, struct pk_instr_store *store)
{
    struct pk_value_site *site = into->extras->sites;
    bool saturated = false;
    for (enum pk_value_kind kind = 0; kind < PK_VALUE_KINDS; kind++)
        for (size_t i = 0; i < into->extras->site_counts[kind]; i++, site++, from++)
            if (from->count)
                add_site(site, from, kind, input->weight, store, &saturated);
    into->extras->is_sum = true;
    note_overflow(into, saturated, input->position);
}

/* The order of the site itself is kept only if no value in it repeats. */
static void rank_site(struct pk_value_site *site, enum pk_value_kind kind, bool is_sum,
                      struct pk_instr_store *store, bool *saturated)
{
    pk_vector_reserve(&store->scratch, site->count);
    copy_values(store->scratch.items, site, PK_RATIO_ONE, saturated);
    size_t distinct = sum_by_value(store->scratch.items, site->count, kind, saturated);
    if (is_sum || distinct < site->count)
        memcpy(site->values, store->scratch.items, distinct * sizeof *site->values);
    site->count = (uint32_t)distinct;
    site->is_growing = false;
    pk_sort(site->values, site->count, sizeof *site->values, larger_count_first);
}

/* As a site of a file usually is. */
static bool is_surely_ranked(const struct pk_value_site *site)
{
    enum { FEW = 16 };
    const struct pk_value *values = site->values;
    bool is_ranked = site->count <= FEW;
    for (size_t i = 1; is_ranked && i < site->count; i++) {
        is_ranked = values[i - 1].count >= values[i].count;
        for (size_t earlier = 0; earlier < i; earlier++)
            is_ranked &= values[earlier].value != values[i].value;
    }
    return is_ranked;
}

void pk_instr_rank_values(struct pk_instr_record *record, struct pk_instr_store *store)
{
    bool saturated = false;
    for (enum pk_value_kind kind = 0; kind < PK_VALUE_KINDS; kind++) {
        struct pk_value_sites sites = pk_sites_of(record, kind);
        for (size_t i = 0; i < sites.count; i++)
            if (sites.items[i].count > 1 &&
                (record->extras->is_sum || !is_surely_ranked(&sites.items[i])))
                rank_site(&sites.items[i], kind, record->extras->is_sum, store, &saturated);
    }
    note_overflow(record, saturated, pk_position_of(record->precedence));
}

/* Returns whether a counter has saturated. */
PK_INLINE bool add_counters(uint64_t *into, const uint64_t *from, size_t count,
                            struct pk_ratio weight)
{
    size_t i = 0;
    /* No sum of two numbers below 2^62 comes near the limit. */
    if (pk_ratio_is_one(weight))
        for (; i < count && (into[i] | from[i]) >> 62 == 0; i++)
            into[i] += from[i];
    bool saturated = false;
    for (; i < count; i++) {
        uint64_t sum = pk_saturating_add(into[i], pk_scale_count(from[i], weight, &saturated));
        saturated |= sum > PK_MAX_COUNTER;
        into[i] = PK_MIN(sum, PK_MAX_COUNTER);
    }
    return saturated;
}

/* Only the ratio of the two counts matters, so it does no harm if they saturate. */
static void add_uniformity(struct pk_instr_record *into, const struct pk_uniformity *from,
                           struct pk_ratio weight, struct pk_arena *arena)
{
    struct pk_uniformity *sum = pk_need_uniformity(into, arena);
    bool saturated = false;
    for (size_t i = 0; i < into->counter_count; i++) {
        pk_count_add(&sum[i].uniform, pk_scale_count(from[i].uniform, weight, &saturated),
                     &saturated);
        pk_count_add(&sum[i].count, pk_scale_count(from[i].count, weight, &saturated), &saturated);
        sum[i].is_divergent |= from[i].is_divergent;
    }
}

struct pk_instr_record pk_instr_record_copy(const struct pk_instr_record *from,
                                            const struct pk_instr_input *input,
                                            struct pk_instr_store *store)
{
    struct pk_instr_record copy = *from;
    size_t count = from->counter_count;
    copy.precedence = input->precedence;
    if (pk_ratio_is_one(input->weight) || pk_is_pseudo(from)) {
        copy.counters = pk_arena_copy(&store->arena, from->counters, count, sizeof(uint64_t));
    } else {
        size_t size = count * sizeof(uint64_t);
        copy.counters = memset(pk_arena_alloc(&store->arena, size), 0, size);
        note_overflow(&copy, add_counters(copy.counters, from->counters, count, input->weight),
                      input->position);
    }
    const struct pk_instr_extras *extras = from->extras;
    copy.extras = extras
                      ? pk_instr_extras_new(&store->arena, extras->site_counts, extras->bitmap_size)
                      : NULL;
    if (copy.extras) {
        memcpy(copy.extras->bitmap, extras->bitmap, extras->bitmap_size);
        pk_instr_set_sites(&copy, extras->sites, input, store);
        copy.extras->is_sum = extras->is_sum;
        if (extras->uniformity)
            add_uniformity(&copy, extras->uniformity, input->weight, &store->arena);
    }
    return copy;
}

/* Pseudo counts are never scaled or added. Of "hot" and "warm", "hot" is the larger number. */
void pk_instr_record_add(struct pk_instr_record *into, const struct pk_instr_record *from,
                         const struct pk_instr_input *input, struct pk_instr_store *store)
{
    into->precedence = PK_MIN(into->precedence, input->precedence);
    note_overflow(into, from->overflowed_in, from->overflowed_in - 1);
    if (pk_is_pseudo(from))
        for (size_t i = 0; i < from->counter_count; i++)
            into->counters[i] = PK_MAX(into->counters[i], from->counters[i]);
    else
        note_overflow(
            into, add_counters(into->counters, from->counters, from->counter_count, input->weight),
            input->position);
    if (!from->extras)
        return;
    for (size_t i = 0; i < from->extras->bitmap_size; i++)
        into->extras->bitmap[i] |= from->extras->bitmap[i];
    pk_instr_add_sites(into, from->extras->sites, input, store);
    if (from->extras->uniformity)
        add_uniformity(into, from->extras->uniformity, input->weight, &store->arena);
}
