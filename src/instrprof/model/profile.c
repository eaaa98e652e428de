#include "instrprof/model/profile.h"

#include "base/saturate.h"
#include "base/sort.h"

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
        struct pk_value_sites sites =
            pk_sites_of(&profile->records.items[i], PK_CALL_TARGET_VALUES);
        for (size_t site = 0; keep[i] && site < sites.count; site++)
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
    pk_hashed_names mentioned = mentioned_hashes(profile, keep);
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

uint64_t pk_instr_total(const struct pk_instr_profile *profile)
{
    uint64_t total = 0;
    for (size_t i = 0; i < profile->records.count; i++)
        pk_add_to(&total, pk_counter_sum(&profile->records.items[i]));
    return total;
}
