/* Sums repeated records, and puts a profile into the orders that writers and reports rely on. */
#include "base/parallel.h"
#include "base/sort.h"
#include "base/text_sort.h"
#include "instrprof/model/profile.h"

enum { BATCH = 4096, AHEAD = 16 };

struct settling {
    struct pk_instr_profile *profile;
    uint32_t *text_keys; /* by record; NULL unless the hashes are in doubt */
    bool *shares_name;   /* by record; NULL if none does */
    _Atomic bool has_overflows;
};

/* Checking every hash would cost more than the merge. So names in doubt are compared as text. */
static void hash_texts(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    const struct settling *settling = context;
    const struct pk_instr_record *records = settling->profile->records.items;
    for (size_t i = first; i < end; i++) {
        if (i + AHEAD < end)
            pk_text_prefetch(pk_instr_name(&records[i + AHEAD]));
        settling->text_keys[i] = (uint32_t)pk_hash_bytes(records[i].name, records[i].name_length);
    }
}

static uint32_t key_of(const struct settling *settling, size_t index)
{
    return settling->text_keys ? settling->text_keys[index]
                               : (uint32_t)settling->profile->records.items[index].name_hash;
}

static void find_shared_names(struct settling *settling)
{
    const struct pk_instr_profile *profile = settling->profile;
    const struct pk_instr_record *records = profile->records.items;
    size_t count = profile->records.count;
    struct pk_index firsts = {0};
    pk_index_reserve(&firsts, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t key = key_of(settling, i), first;
        if (i + AHEAD < count)
            pk_index_prefetch(&firsts, key_of(settling, i + AHEAD));
        struct pk_lookup lookup = pk_index_lookup(&firsts, key);
        bool is_known = false;
        while (!is_known && pk_lookup_next(&lookup, &first))
            is_known = records[first].name_hash == records[i].name_hash ||
                       pk_text_equal(pk_instr_name(&records[first]), pk_instr_name(&records[i]));
        if (!is_known) {
            pk_index_add(&firsts, key, (uint32_t)i);
            continue;
        }
        if (!settling->shares_name)
            settling->shares_name = pk_alloc_zeroed(count, sizeof *settling->shares_name);
        settling->shares_name[first] = settling->shares_name[i] = true;
    }
    pk_index_fini(&firsts);
}

static void rank_values(struct settling *settling, size_t first, unsigned worker)
{
    const struct pk_instr_profile *profile = settling->profile;
    struct pk_instr_record *records = profile->records.items;
    for (size_t i = first, end = PK_MIN(first + BATCH, profile->records.count); i < end; i++) {
        if (i + 2 * (size_t)AHEAD < end && records[i + 2 * (size_t)AHEAD].extras)
            __builtin_prefetch(records[i + 2 * (size_t)AHEAD].extras->sites);
        if (records[i].extras)
            pk_instr_rank_values(&records[i], &profile->stores[worker]);
        if (records[i].overflowed_in)
            settling->has_overflows = true;
    }
}

/* One thread looks at the names while the others rank values. */
static void do_task(void *context, size_t task, unsigned worker)
{
    if (task == 0)
        find_shared_names(context);
    else
        rank_values(context, (task - 1) * BATCH, worker);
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
static void settle_shared_names(struct pk_instr_profile *profile, const bool *shares_name)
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
    struct settling settling = {.profile = profile};
    if (profile->doubts_hashes) {
        settling.text_keys = pk_alloc(profile->records.count, sizeof *settling.text_keys);
        pk_parallel_ranges(profile->threads, profile->records.count, BATCH, hash_texts, &settling);
    }
    pk_parallel_each(profile->threads, 1 + (profile->records.count + BATCH - 1) / BATCH, do_task,
                     &settling);
    profile->may_have_overflows = settling.has_overflows;
    if (settling.shares_name)
        settle_shared_names(profile, settling.shares_name);
    free(settling.text_keys);
    free(settling.shares_name);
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
