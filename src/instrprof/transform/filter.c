/* Keeps or removes the functions and call targets that patterns match. */
#include "instrprof/model/directory.h"
#include "instrprof/transform/transform.h"
#include "names/local_name.h"
#include "pattern/search.h"

struct filtering {
    struct pk_instr_profile *profile;
    struct pk_names spellings;
    PK_VECTOR(pk_name) aliases; /* by spelling: the same without its file, or PK_NONE */
    pk_name *names;             /* by record */
    bool *keep;                 /* by record */
    struct pk_name_directory directory;
};

static pk_name spell(struct filtering *filtering, struct pk_text text)
{
    struct pk_text alias = pk_name_without_file(text);
    pk_name name = pk_names_intern_verbatim(&filtering->spellings, text);
    pk_name bare = alias.length < text.length
                       ? pk_names_intern_verbatim(&filtering->spellings, alias)
                       : PK_NONE;
    while (filtering->aliases.count < pk_names_count(&filtering->spellings))
        *pk_vector_add(&filtering->aliases) = PK_NONE;
    filtering->aliases.items[name] = bare;
    return name;
}

/* Returns whether any target matched. With CHANGES, leaves only those that stay. */
static bool filter_targets(struct filtering *filtering, struct pk_tester *tester,
                           struct pk_value_sites sites, struct pk_path caller, bool changes)
{
    bool found = false;
    for (size_t index = 0; index < sites.count; index++) {
        struct pk_value_site *site = &sites.items[index];
        uint32_t kept = 0;
        for (size_t i = 0; i < site->count; i++) {
            struct pk_text name = pk_directory_name(&filtering->directory, site->values[i].value);
            pk_test_call_target(
                tester, caller, pk_loc_of((uint32_t)index, 0),
                spell(filtering, name.length ? name : pk_text_of(PK_EXTERNAL_SYMBOL)));
            bool matched = pk_credit_match(tester, PK_SUBJECT_TARGETS, 0);
            found |= matched;
            if (!changes || matched != pk_removes(tester->search->set))
                site->values[kept++] = site->values[i];
        }
        site->count = kept;
    }
    return found;
}

/* Returns whether the record stays. */
static bool filter_record(struct filtering *filtering, struct pk_tester *tester, size_t index)
{
    const struct pk_pattern_set *set = tester->search->set;
    const struct pk_instr_record *record = &filtering->profile->records.items[index];
    struct pk_path path = pk_test_function(tester, filtering->names[index]);
    bool matched = pk_credit_match(tester, PK_SUBJECT_KEYS, pk_counter_sum(record)), found = false;
    if (pk_tests_call_targets(set)) {
        /* The first pass only looks: a record without a match must stay whole to explain a miss. */
        struct pk_value_sites sites = pk_sites_of(record, PK_CALL_TARGET_VALUES);
        tester->inside_match = true;
        found = filter_targets(filtering, tester, sites, path, false);
        tester->inside_match = false;
        if (found && !matched)
            filter_targets(filtering, tester, sites, path, !set->trial);
    }
    return pk_removes(set) ? !matched : matched || found;
}

static struct pk_error *search_records(void *context, struct pk_pattern_set *set)
{
    struct filtering *filtering = context;
    if (pk_tests_call_targets(set))
        filtering->directory = pk_name_directory_of(filtering->profile);
    struct pk_search search;
    pk_search_init(&search, set, &filtering->spellings, filtering->aliases.items,
                   filtering->profile->threads);
    for (size_t i = 0; i < filtering->profile->records.count; i++) {
        bool stays = filter_record(filtering, search.testers, i);
        if (!set->trial)
            filtering->keep[i] = stays;
    }
    pk_name_directory_fini(&filtering->directory);
    return pk_search_fini(&search);
}

static void commit(void *context)
{
    const struct filtering *filtering = context;
    for (size_t i = 0, kept = 0; i < filtering->profile->records.count; i++)
        if (filtering->keep[i])
            filtering->names[kept++] = filtering->names[i];
    pk_instr_keep(filtering->profile, filtering->keep);
}

/* A search needs all the names beforehand, so spelling a target later adds none. */
static void spell_all(struct filtering *filtering)
{
    const struct pk_instr_profile *profile = filtering->profile;
    for (size_t i = 0; i < profile->records.count; i++)
        filtering->names[i] = spell(filtering, pk_instr_name(&profile->records.items[i]));
    for (size_t i = 0; i < profile->spare_names.count; i++)
        spell(filtering, profile->spare_names.items[i].text);
    for (size_t i = 0; i < profile->vtable_names.count; i++)
        spell(filtering, profile->vtable_names.items[i].text);
    spell(filtering, pk_text_of(PK_EXTERNAL_SYMBOL));
}

struct pk_error *pk_instr_filter(struct pk_instr_profile *profile, struct pk_filter *filter)
{
    struct filtering filtering = {.profile = profile,
                                  .names =
                                      pk_alloc(profile->records.count, sizeof *filtering.names),
                                  .keep = pk_alloc(profile->records.count, sizeof *filtering.keep)};
    spell_all(&filtering);
    struct pk_filterable subject = {.profile = &filtering,
                                    .names = &filtering.spellings,
                                    .weight = pk_instr_total(profile),
                                    .measure = "the counts",
                                    .search = search_records,
                                    .commit = commit};
    struct pk_error *error = pk_filter_apply(filter, &subject);
    pk_names_fini(&filtering.spellings);
    pk_vector_fini(&filtering.aliases);
    free(filtering.keep);
    free(filtering.names);
    return error;
}
