#include "instrprof/model/profile.h"

#include "base/parallel.h"
#include "base/saturate.h"
#include "base/sort.h"

enum { BATCH = 4096, AHEAD = 16 };

void pk_list_instr_flags(pk_strings *words, uint32_t flags)
{
    static const struct {
        uint32_t flag;
        const char *word;
    } names[] = {
        {PK_HAS_CS_RECORDS, "context-sensitive"}, {PK_ENTRY_FIRST, "entry-first"},
        {PK_LOOP_ENTRIES, "loop-entries"},        {PK_BYTE_COUNTERS, "single-byte"},
        {PK_ENTRIES_ONLY, "entries-only"},        {PK_TEMPORAL, "temporal"},
    };
    for (size_t i = 0; i < PK_COUNT(names); i++)
        if (flags & names[i].flag)
            *pk_vector_add(words) = names[i].word;
}

struct pk_error *pk_check_instr_mix(const char *a, uint32_t a_flags, const char *b,
                                    uint32_t b_flags)
{
    static const struct {
        uint32_t flag;
        const char *meaning;
    } meanings[] = {
        {PK_IR_LEVEL, "is an IR profile rather than a front-end one"},
        {PK_ENTRIES_ONLY, "covers only the entries of functions"},
        {PK_BYTE_COUNTERS, "has single-byte counters"},
        {PK_ENTRY_FIRST, "has the entry count as each first counter"},
        {PK_LOOP_ENTRIES, "has counters for the entries of loops"},
    };
    for (size_t i = 0; i < PK_COUNT(meanings); i++) {
        bool is_a = a_flags & meanings[i].flag;
        if ((a_flags ^ b_flags) & meanings[i].flag)
            return pk_fail(
                "%s %s, unlike %s; their counters mean different things, so they do not mix",
                is_a ? a : b, meanings[i].meaning, is_a ? b : a);
    }
    return NULL;
}

void pk_instr_profile_init(struct pk_instr_profile *profile, unsigned threads)
{
    *profile = (struct pk_instr_profile){
        .threads = threads, .stores = pk_alloc_zeroed(threads, sizeof *profile->stores)};
}

void pk_instr_profile_fini(struct pk_instr_profile *profile)
{
    for (unsigned i = 0; i < profile->threads; i++)
        pk_instr_store_fini(&profile->stores[i]);
    free(profile->stores);
    pk_vector_fini(&profile->records);
    pk_names_fini(&profile->binary_ids);
    pk_table_fini(&profile->vtable_names);
    pk_table_fini(&profile->spare_names);
    pk_traces_fini(&profile->traces);
    pk_index_fini(&profile->index);
}

void pk_instr_keep_name(struct pk_instr_profile *profile, pk_hashed_names *names,
                        struct pk_hashed_name name)
{
    if (pk_table_find(names, &name.key) != PK_NONE)
        return;
    name.text.start = pk_arena_string(&profile->stores->arena, name.text.start, name.text.length);
    (void)pk_table_add(names, name);
}

PK_ORDER(by_name, struct pk_instr_record, pk_text_compare(pk_instr_name(a), pk_instr_name(b)));

uint32_t pk_instr_find_name(const struct pk_instr_profile *profile, struct pk_text name)
{
    const pk_instr_records *records = &profile->records;
    struct pk_instr_record key = {.name = name.start, .name_length = (uint32_t)name.length};
    size_t at = pk_count_below(&key, records->items, records->count, sizeof key, by_name);
    return at < records->count && by_name(&records->items[at], &key) == 0 ? (uint32_t)at : PK_NONE;
}

/* Among records from the first of KEY's name on, those of other names come last. */
PK_ORDER(by_hash_and_shape, struct pk_instr_record,
         a->name != b->name ? 1 : PK_THEN(PK_RISING(hash), pk_compare_shapes(a, b)));

/* A name may have any number of records, but most have one. So the search starts small. */
const struct pk_instr_record *pk_instr_find_alike(const struct pk_instr_profile *profile,
                                                  size_t first,
                                                  const struct pk_instr_record *wanted)
{
    const struct pk_instr_record *records = profile->records.items + first;
    struct pk_instr_record key = *wanted;
    key.name = records->name;
    size_t left = profile->records.count - first, reach = 1;
    while (reach < left && records[reach].name == key.name)
        reach = PK_MIN(2 * reach, left);
    size_t at = reach > 1 ? pk_count_below(&key, records, reach, sizeof key, by_hash_and_shape) : 0;
    return at < reach && by_hash_and_shape(&records[at], &key) == 0 ? &records[at] : NULL;
}

static void mention(pk_hashed_names *mentioned, uint64_t hash)
{
    if (pk_table_find(mentioned, &hash) == PK_NONE)
        (void)pk_table_add(mentioned, ((struct pk_hashed_name){.key = hash}));
}

/* The hashes in the traces, and in the call targets of the records that are kept. */
static pk_hashed_names mentioned_hashes(const struct pk_instr_profile *profile, const bool *keep)
{
    pk_hashed_names mentioned = {0};
    for (size_t i = 0; i < profile->records.count; i++) {
        if (!keep[i])
            continue;
        struct pk_value_sites sites =
            pk_sites_of(&profile->records.items[i], PK_CALL_TARGET_VALUES);
        for (size_t site = 0; site < sites.count; site++)
            for (size_t value = 0; value < sites.items[site].count; value++)
                mention(&mentioned, sites.items[site].values[value].value);
    }
    for (size_t i = 0; i < profile->traces.kept.count; i++) {
        const struct pk_temporal_trace *trace = &profile->traces.kept.items[i];
        for (size_t step = 0; step < trace->functions.count; step++)
            mention(&mentioned, trace->functions.items[step]);
    }
    return mentioned;
}

void pk_instr_keep(struct pk_instr_profile *profile, const bool *keep)
{
    if (!memchr(keep, false, profile->records.count))
        return;
    pk_hashed_names mentioned = mentioned_hashes(profile, keep);
    /* Most lookups fail, which in a sparse index is quick. */
    pk_index_reserve(&mentioned.index, PK_MIN(16 * mentioned.count, profile->records.count));
    size_t kept = 0;
    for (size_t i = 0; i < profile->records.count; i++) {
        const struct pk_instr_record *record = &profile->records.items[i];
        if (keep[i])
            profile->records.items[kept++] = *record;
        else if (pk_table_find(&mentioned, &record->name_hash) != PK_NONE)
            pk_instr_keep_name(profile, &profile->spare_names,
                               (struct pk_hashed_name){record->name_hash, pk_instr_name(record)});
    }
    profile->records.count = kept;
    pk_table_fini(&mentioned);
}

struct totalling {
    const struct pk_instr_record *records;
    uint64_t *totals; /* by worker */
};

static void total_range(void *context, size_t first, size_t end, unsigned worker)
{
    const struct totalling *totalling = context;
    uint64_t total = 0;
    for (size_t i = first; i < end; i++) {
        if (i + AHEAD < end)
            __builtin_prefetch(totalling->records[i + AHEAD].counters);
        pk_add_to(&total, pk_counter_sum(&totalling->records[i]));
    }
    pk_add_to(&totalling->totals[worker], total);
}

uint64_t pk_instr_total(const struct pk_instr_profile *profile)
{
    uint64_t total = 0, totals[PK_MAX_THREADS] = {0};
    pk_parallel_ranges(profile->threads, profile->records.count, BATCH, total_range,
                       &(struct totalling){profile->records.items, totals});
    for (size_t i = 0; i < PK_COUNT(totals); i++)
        pk_add_to(&total, totals[i]);
    return total;
}
