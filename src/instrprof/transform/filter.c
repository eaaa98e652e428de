/* Keeps or removes the functions and call targets that patterns match. */
#include "base/parallel.h"
#include "instrprof/model/directory.h"
#include "instrprof/transform/transform.h"
#include "names/local_name.h"
#include "pattern/search.h"

enum { BATCH = 2048, AHEAD = 8 };

/*
 * The names that patterns see are listed as they are, without an index: that of each record, the
 * spare ones, those of vtables, the one for an unknown target, and then the aliases. So some
 * repeat.
 */
struct filtering {
    struct pk_instr_profile *profile;
    struct pk_names spellings;
    PK_VECTOR(pk_name) aliases; /* by spelling: the same without its file, or PK_NONE */
    bool *keep;                 /* by record */
    struct pk_name_directory directory;
    struct pk_search search;
};

static pk_name target_name(const struct filtering *filtering, uint64_t hash)
{
    const struct pk_instr_profile *profile = filtering->profile;
    const struct pk_instr_record *record = pk_directory_record(&filtering->directory, hash);
    if (record)
        return (pk_name)(record - profile->records.items);
    size_t first = profile->records.count;
    const pk_hashed_names *tables[] = {&profile->spare_names, &profile->vtable_names};
    for (size_t i = 0; i < PK_COUNT(tables); first += tables[i++]->count) {
        uint32_t id = pk_table_find(tables[i], &hash);
        if (id != PK_NONE)
            return (pk_name)(first + id);
    }
    return (pk_name)first;
}

/*
 * Returns whether any target matched, and then leaves only those that stay. Without a match, the
 * record stays whole or goes whole, and until then it can explain a miss.
 */
static bool filter_targets(struct filtering *filtering, struct pk_tester *tester,
                           struct pk_value_sites sites, struct pk_path caller)
{
    bool found = false, removes = pk_removes(tester->search->set), changes = !pk_only_looks(tester);
    for (size_t index = 0; index < sites.count; index++) {
        struct pk_value_site *site = &sites.items[index];
        uint32_t kept = 0;
        for (size_t i = 0; i < site->count; i++) {
            pk_test_call_target(tester, caller, pk_loc_of((uint32_t)index, 0),
                                target_name(filtering, site->values[i].value));
            bool matched = pk_credit_match(tester, PK_SUBJECT_TARGETS, 0);
            for (size_t earlier = 0; matched && !found && changes && !removes && earlier < index;
                 earlier++)
                sites.items[earlier].count = 0;
            found |= matched;
            if (changes && matched != removes)
                site->values[kept++] = site->values[i];
        }
        if (changes && found)
            site->count = kept;
    }
    return found;
}

/* Returns whether the record stays. */
static bool filter_record(struct filtering *filtering, struct pk_tester *tester, size_t index)
{
    const struct pk_pattern_set *set = tester->search->set;
    const struct pk_instr_record *record = &filtering->profile->records.items[index];
    struct pk_path path = pk_test_function(tester, (pk_name)index);
    uint64_t weight = tester->hits.count ? pk_counter_sum(record) : 0;
    bool matched = tester->inside_match = pk_credit_match(tester, PK_SUBJECT_KEYS, weight);
    bool found =
        pk_tests_call_targets(set) &&
        filter_targets(filtering, tester, pk_sites_of(record, PK_CALL_TARGET_VALUES), path);
    tester->inside_match = false;
    return pk_removes(set) ? !matched : matched || found;
}

static void filter_range(void *context, size_t first, size_t end, unsigned worker)
{
    struct filtering *filtering = context;
    for (size_t i = first; i < end; i++) {
        if (i + AHEAD < end)
            pk_text_prefetch(pk_name_text(&filtering->spellings, (pk_name)(i + AHEAD)));
        bool stays = filter_record(filtering, &filtering->search.testers[worker], i);
        if (!filtering->search.set->trial)
            filtering->keep[i] = stays;
    }
}

static struct pk_error *search_records(void *context, struct pk_pattern_set *set)
{
    struct filtering *filtering = context;
    const struct pk_instr_profile *profile = filtering->profile;
    if (pk_tests_call_targets(set))
        filtering->directory = pk_name_directory_of(profile);
    pk_search_init(&filtering->search, set, &filtering->spellings, filtering->aliases.items,
                   profile->threads);
    pk_parallel_ranges(profile->threads, profile->records.count, BATCH, filter_range, filtering);
    pk_name_directory_fini(&filtering->directory);
    return pk_search_fini(&filtering->search);
}

/* For now, the alias of a name that has one is the name itself. */
static void list_name(struct filtering *filtering, size_t name, struct pk_text text)
{
    filtering->spellings.entries.items[name] = (struct pk_name_entry){.text = text};
    filtering->aliases.items[name] =
        pk_name_without_file(text).length < text.length ? (pk_name)name : PK_NONE;
}

static void list_records(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    struct filtering *filtering = context;
    const struct pk_instr_record *records = filtering->profile->records.items;
    for (size_t i = first; i < end; i++) {
        if (i + AHEAD < end)
            pk_text_prefetch(pk_instr_name(&records[i + AHEAD]));
        list_name(filtering, i, pk_instr_name(&records[i]));
    }
}

static void list_names(struct filtering *filtering)
{
    const struct pk_instr_profile *profile = filtering->profile;
    size_t count = profile->records.count,
           most = 2 * (count + profile->spare_names.count + profile->vtable_names.count + 1);
    filtering->spellings.entries.count = filtering->aliases.count = 0;
    pk_vector_reserve(&filtering->spellings.entries, most);
    pk_vector_reserve(&filtering->aliases, most);
    pk_parallel_ranges(profile->threads, count, BATCH, list_records, filtering);
    for (size_t i = 0; i < profile->spare_names.count; i++)
        list_name(filtering, count++, profile->spare_names.items[i].text);
    for (size_t i = 0; i < profile->vtable_names.count; i++)
        list_name(filtering, count++, profile->vtable_names.items[i].text);
    list_name(filtering, count++, pk_text_of(PK_EXTERNAL_SYMBOL));
    for (size_t name = 0, named = count; name < named; name++) {
        if (filtering->aliases.items[name] == PK_NONE)
            continue;
        filtering->aliases.items[name] = (pk_name)count;
        filtering->aliases.items[count] = PK_NONE;
        filtering->spellings.entries.items[count++] = (struct pk_name_entry){
            .text = pk_name_without_file(pk_name_text(&filtering->spellings, (pk_name)name))};
    }
    filtering->spellings.entries.count = filtering->aliases.count = count;
}

static void commit(void *context)
{
    struct filtering *filtering = context;
    pk_instr_keep(filtering->profile, filtering->keep);
    list_names(filtering);
}

struct pk_error *pk_instr_filter(struct pk_instr_profile *profile, uint64_t total,
                                 struct pk_filter *filter)
{
    struct filtering filtering = {profile,
                                  .keep = pk_alloc(profile->records.count, sizeof *filtering.keep)};
    list_names(&filtering);
    struct pk_filterable subject = {.profile = &filtering,
                                    .names = &filtering.spellings,
                                    .weight = total,
                                    .measure = "the counts",
                                    .search = search_records,
                                    .commit = commit};
    struct pk_error *error = pk_filter_apply(filter, &subject);
    pk_names_fini(&filtering.spellings);
    pk_vector_fini(&filtering.aliases);
    free(filtering.keep);
    return error;
}
