/* Keeps or removes the functions and call targets that patterns match. */
#include "instrprof/model/directory.h"
#include "instrprof/transform/transform.h"
#include "names/local_name.h"
#include "pattern/search.h"

/* A name among the spellings, and the same without its file, or PK_NONE if it has no file. */
struct spelt {
    pk_name whole, alias;
};

struct filtering {
    struct pk_instr_profile *profile;
    struct pk_names spellings;
    struct spelt *names; /* by record */
    bool *keep;          /* by record */
    struct pk_name_directory directory;
};

static struct spelt spell(struct filtering *filtering, struct pk_text name)
{
    struct pk_text alias = pk_name_without_file(name);
    return (struct spelt){pk_names_intern_verbatim(&filtering->spellings, name),
                          alias.length == name.length
                              ? PK_NONE
                              : pk_names_intern_verbatim(&filtering->spellings, alias)};
}

/* Only literals are tested against an alias. The whole names come last, and so stay spelt. */
static void test_target(struct pk_tester *tester, const struct pk_path *callers,
                        size_t caller_count, size_t site, struct spelt target)
{
    for (size_t caller = caller_count; caller-- > 0;) {
        tester->only_literals = true;
        if (target.alias != PK_NONE)
            pk_test_call_target(tester, callers[caller], pk_loc_of((uint32_t)site, 0),
                                target.alias);
        tester->only_literals = caller > 0;
        pk_test_call_target(tester, callers[caller], pk_loc_of((uint32_t)site, 0), target.whole);
    }
}

/* Returns whether any target matched. With CHANGES, leaves only those that stay. */
static bool filter_targets(struct filtering *filtering, struct pk_tester *tester,
                           struct pk_value_sites sites, const struct pk_path *callers,
                           size_t caller_count, bool changes)
{
    bool found = false;
    for (size_t index = 0; index < sites.count; index++) {
        struct pk_value_site *site = &sites.items[index];
        uint32_t kept = 0;
        for (size_t i = 0; i < site->count; i++) {
            struct pk_text name = pk_directory_name(&filtering->directory, site->values[i].value);
            test_target(tester, callers, caller_count, index,
                        spell(filtering, name.length ? name : pk_text_of(PK_EXTERNAL_SYMBOL)));
            bool matched = pk_credit_match(tester, PK_SUBJECT_TARGETS, 0);
            found |= matched;
            if (!changes || matched != tester->search->set->removes)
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
    struct spelt name = filtering->names[index];
    struct pk_path paths[2];
    size_t path_count = name.alias == PK_NONE ? 1 : 2;
    for (size_t i = path_count; i-- > 0;) {
        tester->only_literals = i > 0;
        paths[i] = pk_test_function(tester, i ? name.alias : name.whole);
    }
    bool matched = pk_credit_match(tester, PK_SUBJECT_KEYS, pk_counter_sum(record)), found = false;
    if (pk_tests_call_targets(set)) {
        /* The first pass only looks: a record without a match must stay whole to explain a miss. */
        struct pk_value_sites sites = pk_sites_of(record, PK_CALL_TARGET_VALUES);
        tester->inside_match = true;
        found = filter_targets(filtering, tester, sites, paths, path_count, false);
        tester->inside_match = false;
        if (found && !matched)
            filter_targets(filtering, tester, sites, paths, path_count, !set->trial);
    }
    return set->removes ? !matched : matched || found;
}

static struct pk_error *search_records(void *context, struct pk_pattern_set *set)
{
    struct filtering *filtering = context;
    if (pk_tests_call_targets(set))
        filtering->directory = pk_name_directory_of(filtering->profile);
    struct pk_search search;
    pk_search_init(&search, set, &filtering->spellings, filtering->profile->threads);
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
    free(filtering.keep);
    free(filtering.names);
    return error;
}
