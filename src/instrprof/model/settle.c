/* Puts a profile into the one order that writers and reports rely on. */
#include "base/parallel.h"
#include "base/sort.h"
#include "base/text_sort.h"
#include "instrprof/model/profile.h"

enum { BATCH = 4096, AHEAD = 16 };

struct settling {
    struct pk_instr_profile *profile;
    uint32_t *order;
    struct pk_instr_record *sorted;
    bool *repeats; /* by sorted record: whether the one before has the same name */
};

static struct pk_text name_at(const void *records, size_t index)
{
    return pk_instr_name((const struct pk_instr_record *)records + index);
}

static void gather(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    const struct settling *settling = context;
    const struct pk_instr_record *records = settling->profile->records.items;
    for (size_t i = first; i < end; i++) {
        if (i + AHEAD < end)
            __builtin_prefetch(&records[settling->order[i + AHEAD]]);
        settling->sorted[i] = records[settling->order[i]];
        settling->repeats[i] = i > 0 && pk_text_equal(name_at(records, settling->order[i - 1]),
                                                      name_at(settling->sorted, i));
    }
}

static int by_hash_and_shape(const void *left, const void *right)
{
    const struct pk_instr_record *a = left, *b = right;
    return a->hash != b->hash ? PK_COMPARE(a->hash, b->hash) : pk_compare_shapes(a, b);
}

/* Sorts and sums the RECORDS of one name, and returns how many are left. */
static size_t settle_name(struct pk_instr_record *records, size_t count,
                          struct pk_instr_store *store)
{
    pk_sort(records, count, sizeof *records, by_hash_and_shape);
    uint64_t name_hash =
        pk_md5(pk_instr_name(records)); /* a damaged file may disagree with others */
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        records[i].name = records[0].name;
        records[i].name_hash = name_hash;
        struct pk_instr_input input = {.weight = PK_RATIO_ONE, .precedence = records[i].precedence};
        if (kept && by_hash_and_shape(&records[kept - 1], &records[i]) == 0)
            pk_instr_record_add(&records[kept - 1], &records[i], &input, store);
        else
            records[kept++] = records[i];
    }
    return kept;
}

static void settle_names(struct pk_instr_profile *profile, const bool *repeats)
{
    struct pk_instr_record *records = profile->records.items;
    size_t kept = 0;
    for (size_t first = 0, end; first < profile->records.count; first = end) {
        for (end = first + 1; end < profile->records.count && repeats[end];)
            end++;
        size_t left =
            end - first > 1 ? settle_name(records + first, end - first, profile->stores) : 1;
        if (kept != first)
            memmove(records + kept, records + first, left * sizeof *records);
        kept += left;
    }
    profile->records.count = kept;
}

static void rank_values(void *context, size_t first, size_t end, unsigned worker)
{
    const struct pk_instr_profile *profile = context;
    struct pk_instr_record *records = profile->records.items;
    for (size_t i = first; i < end; i++) {
        if (i + 2 * (size_t)AHEAD < end && records[i + 2 * (size_t)AHEAD].extras)
            __builtin_prefetch(records[i + 2 * (size_t)AHEAD].extras->sites);
        if (records[i].extras)
            pk_instr_rank_values(&records[i], &profile->stores[worker]);
    }
}

void pk_instr_settle(struct pk_instr_profile *profile)
{
    size_t count = profile->records.count;
    pk_index_fini(&profile->index);
    struct settling settling = {
        .profile = profile,
        .order = pk_text_order(count, name_at, profile->records.items, profile->threads),
        .sorted = pk_alloc(count, sizeof *settling.sorted),
        .repeats = pk_alloc(count, sizeof *settling.repeats)};
    pk_parallel_ranges(profile->threads, count, BATCH, gather, &settling);
    free(profile->records.items);
    profile->records = (pk_instr_records){settling.sorted, count, count};
    settle_names(profile, settling.repeats);
    free(settling.repeats);
    free(settling.order);
    pk_parallel_ranges(profile->threads, profile->records.count, BATCH, rank_values, profile);
    free(pk_names_sort(&profile->binary_ids, 1));
}
