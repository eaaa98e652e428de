/* Sums repeated records, and puts a profile into the orders that writers and reports rely on. */
#include <stdatomic.h>

#include "base/parallel.h"
#include "base/sort.h"
#include "base/text_sort.h"
#include "instrprof/model/profile.h"

enum { BATCH = 2048, AHEAD = 16 };

struct settling {
    struct pk_instr_profile *profile;
    struct pk_index firsts;   /* one record of each name */
    atomic_bool *shares_name; /* by record */
    atomic_bool has_shared_names, has_overflows;
};

/* Checking every hash would cost more than the merge. So names in doubt are compared as text. */
static uint32_t key_of(const struct pk_instr_profile *profile, size_t index)
{
    const struct pk_instr_record *record = &profile->records.items[index];
    if (!profile->doubts_hashes)
        return (uint32_t)record->name_hash;
    if (index + AHEAD < profile->records.count)
        pk_text_prefetch(pk_instr_name(record + AHEAD));
    return (uint32_t)pk_hash_bytes(record->name, record->name_length);
}

static void find_shared_names(struct settling *settling, size_t first, size_t end)
{
    const struct pk_instr_record *records = settling->profile->records.items;
    uint32_t keys[BATCH];
    for (size_t i = first; i < end; i++) {
        keys[i - first] = key_of(settling->profile, i);
        pk_index_prefetch(&settling->firsts, keys[i - first]);
    }
    for (size_t i = first; i < end; i++) {
        struct pk_lookup lookup = pk_index_lookup(&settling->firsts, keys[i - first]);
        for (uint32_t other; pk_lookup_next_or_add(&lookup, (uint32_t)i, &other);) {
            if (records[other].name_hash == records[i].name_hash ||
                pk_text_equal(pk_instr_name(&records[other]), pk_instr_name(&records[i]))) {
                settling->has_shared_names = settling->shares_name[other] =
                    settling->shares_name[i] = true;
                break;
            }
        }
    }
}

static void settle_range(void *context, size_t first, size_t end, unsigned worker)
{
    struct settling *settling = context;
    struct pk_instr_record *records = settling->profile->records.items;
    find_shared_names(settling, first, end);
    for (size_t i = first; i < end; i++) {
        if (i + 2 * (size_t)AHEAD < end && records[i + 2 * (size_t)AHEAD].extras)
            __builtin_prefetch(records[i + 2 * (size_t)AHEAD].extras->sites);
        if (records[i].extras)
            pk_instr_rank_values(&records[i], &settling->profile->stores[worker]);
        if (records[i].overflowed_in)
            settling->has_overflows = true;
    }
}

static int by_key_and_shape(const void *left, const void *right)
{
    const struct pk_instr_record *a = left, *b = right;
    if (a->name_hash != b->name_hash)
        return PK_COMPARE(a->name_hash, b->name_hash);
    int order = a->name == b->name ? 0 : pk_text_compare(pk_instr_name(a), pk_instr_name(b));
    return order                ? order
           : a->hash != b->hash ? PK_COMPARE(a->hash, b->hash)
                                : pk_compare_shapes(a, b);
}

/* Appends the SORTED records to the profile, which has room for them. */
static void append_sums(struct pk_instr_profile *profile, const pk_instr_records *sorted)
{
    struct pk_instr_record *first = profile->records.items + profile->records.count, *end = first;
    for (size_t i = 0; i < sorted->count; i++) {
        struct pk_instr_record record = sorted->items[i];
        if (end > first && record.name_hash == end[-1].name_hash &&
            pk_text_equal(pk_instr_name(&record), pk_instr_name(end - 1)))
            record.name = end[-1].name;
        if (end > first && by_key_and_shape(end - 1, &record) == 0)
            pk_instr_record_add(
                end - 1, &record,
                &(struct pk_instr_input){PK_RATIO_ONE, .precedence = record.precedence},
                profile->stores);
        else
            *end++ = record;
    }
    for (struct pk_instr_record *record = first; record < end; record++) {
        pk_instr_rank_values(record, profile->stores);
        profile->may_have_conflicts |=
            record > first && record->name == record[-1].name && record->hash == record[-1].hash;
        profile->may_have_overflows |= record->overflowed_in != 0;
    }
    profile->records.count += (size_t)(end - first);
}

/* Moves the few records that share a name to the end. The last other records fill the gaps. */
static void settle_shared_names(struct pk_instr_profile *profile, const atomic_bool *shares_name)
{
    pk_instr_records *records = &profile->records, shared = {0};
    for (size_t i = records->count; i-- > 0;) {
        if (!shares_name[i])
            continue;
        if (profile->doubts_hashes)
            records->items[i].name_hash = pk_md5(pk_instr_name(&records->items[i]));
        *pk_vector_add(&shared) = records->items[i];
        records->items[i] = records->items[--records->count];
    }
    pk_sort_in_parallel(shared.items, shared.count, sizeof *shared.items, by_key_and_shape,
                        profile->threads);
    append_sums(profile, &shared);
    pk_vector_fini(&shared);
}

void pk_instr_settle(struct pk_instr_profile *profile)
{
    pk_index_fini(&profile->index);
    profile->is_sorted = false;
    struct settling settling = {
        profile, .shares_name = pk_alloc_zeroed(profile->records.count, sizeof(atomic_bool))};
    pk_index_reserve(&settling.firsts, profile->records.count);
    pk_parallel_ranges(profile->threads, profile->records.count, BATCH, settle_range, &settling);
    pk_index_fini(&settling.firsts);
    profile->may_have_overflows = settling.has_overflows;
    if (settling.has_shared_names)
        settle_shared_names(profile, settling.shares_name);
    free((void *)settling.shares_name);
    free(pk_names_sort(&profile->binary_ids, 1));
}

struct gathering {
    struct pk_instr_record *into;
    const struct pk_instr_record *from;
    const uint32_t *order;
};

static struct pk_text name_at(const void *records, size_t index)
{
    return pk_instr_name((const struct pk_instr_record *)records + index);
}

static void gather(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    const struct gathering *gathering = context;
    for (size_t i = first; i < end; i++) {
        if (i + AHEAD < end)
            pk_instr_prefetch_fields(&gathering->from[gathering->order[i + AHEAD]]);
        gathering->into[i] = gathering->from[gathering->order[i]];
    }
}

uint32_t *pk_instr_name_order(const struct pk_instr_profile *profile)
{
    return pk_text_order(profile->records.count, name_at, profile->records.items, profile->threads);
}

void pk_instr_sort(struct pk_instr_profile *profile)
{
    if (profile->is_sorted)
        return;
    size_t count = profile->records.count;
    uint32_t *order = pk_instr_name_order(profile);
    struct gathering gathering = {pk_alloc(count, sizeof *gathering.into), profile->records.items,
                                  order};
    pk_parallel_ranges(profile->threads, count, BATCH, gather, &gathering);
    free(order);
    free(profile->records.items);
    profile->records = (pk_instr_records){gathering.into, count, count};
    profile->is_sorted = true;
}
