#include "bolt/filter.h"

#include "base/saturate.h"
#include "pattern/filter.h"
#include "pattern/search.h"

struct function {
    bool is_present;  /* it has records or is called, and no pattern has removed it yet */
    bool is_unwanted; /* --no-function has matched it */
    bool stays;       /* after the patterns that are being applied */
    uint64_t samples;
    pk_name name, symbol; /* among the spellings: as in "g/a.c/1" and "g" */
};

struct filtering {
    struct pk_names spellings;
    struct function *functions; /* by the profile's name */
    size_t count;
};

/* Whether RECORD is a call, or any other branch from one named function to another. */
static bool crosses(pk_name first, const struct pk_bolt_record *record)
{
    const struct pk_bolt_key *key = &record->key;
    return key->types[0] == PK_FDATA_BRANCH && key->types[1] != '0' && key->types[2] != '0' &&
           key->names[0] != first;
}

static void list_functions(struct filtering *filtering, const struct pk_bolt_profile *profile)
{
    for (pk_name name = 0; name < profile->groups.count; name++) {
        struct pk_text text = pk_name_text(&profile->names, name);
        filtering->functions[name].name = pk_names_intern_verbatim(&filtering->spellings, text);
        filtering->functions[name].symbol =
            pk_names_intern_verbatim(&filtering->spellings, pk_fdata_symbol(text));
        const struct pk_bolt_group *group = &profile->groups.items[name];
        for (size_t i = 0; i < group->records.count; i++) {
            const struct pk_bolt_record *record = &group->records.items[i];
            struct function *owner = &filtering->functions[pk_fdata_owner(name, record)];
            owner->is_present = true;
            pk_add_to(&owner->samples, pk_bolt_record_samples(record));
            if (crosses(name, record))
                filtering->functions[record->key.names[0]].is_present = true;
        }
    }
}

static struct pk_error *search_functions(void *context, struct pk_pattern_set *set)
{
    struct filtering *filtering = context;
    struct pk_search search;
    pk_search_init(&search, set, &filtering->spellings, NULL, 1);
    for (size_t i = 0; i < filtering->count; i++) {
        struct function *function = &filtering->functions[i];
        if (!function->is_present)
            continue;
        pk_test_function(search.testers, function->name);
        if (function->symbol != function->name)
            pk_test_function(search.testers, function->symbol);
        bool matched = pk_credit_match(search.testers, PK_SUBJECT_KEYS, function->samples);
        if (set->trial)
            continue;
        function->stays = matched != pk_removes(set);
        function->is_unwanted = matched && pk_removes(set);
    }
    return pk_search_fini(&search);
}

static void commit(void *context)
{
    const struct filtering *filtering = context;
    for (size_t i = 0; i < filtering->count; i++)
        filtering->functions[i].is_present &= filtering->functions[i].stays;
}

static void remove_records(struct pk_bolt_profile *profile, const struct function *functions)
{
    for (pk_name name = 0; name < profile->groups.count; name++) {
        struct pk_bolt_group *group = &profile->groups.items[name];
        size_t kept = 0;
        for (size_t i = 0; i < group->records.count; i++)
            if (functions[pk_fdata_owner(name, &group->records.items[i])].is_present)
                group->records.items[kept++] = group->records.items[i];
        group->records.count = kept;
    }
}

/* Adds RECORD to INTO, with its first or second location, as HIDDEN says, made unknown. */
static void add_with_unknown(struct pk_bolt_profile *into, const struct pk_names *names,
                             pk_name first, struct pk_bolt_record record, size_t hidden)
{
    pk_name locations[] = {first, record.key.names[0]};
    for (size_t i = 0; i < PK_COUNT(locations); i++)
        locations[i] = pk_bolt_intern(into, i == hidden ? pk_text_of("[unknown]")
                                                        : pk_name_text(names, locations[i]));
    record.key.types[hidden + 1] = '0';
    record.key.offsets[hidden] = 0;
    record.key.names[0] = locations[1];
    pk_bolt_add(into, locations[0], &record);
}

/*
 * BOLT takes a function's execution count from the calls into it. So a call into a function that
 * stays must stay too, as one from an unknown place, and a call into an unwanted function must
 * become one to an unknown place. Moves those calls to CUT.
 */
static void cut_calls(struct pk_bolt_profile *profile, const struct function *functions,
                      struct pk_bolt_profile *cut)
{
    for (pk_name name = 0; name < profile->groups.count; name++) {
        struct pk_bolt_group *group = &profile->groups.items[name];
        size_t kept = 0;
        for (size_t i = 0; i < group->records.count; i++) {
            struct pk_bolt_record record = group->records.items[i];
            const struct function *callee =
                crosses(name, &record) ? &functions[record.key.names[0]] : NULL;
            if (callee && (functions[name].is_present ? callee->is_unwanted : callee->is_present))
                add_with_unknown(cut, &profile->names, name, record, functions[name].is_present);
            else
                group->records.items[kept++] = record;
        }
        group->records.count = kept;
    }
}

/* Adds the settled PROFILE to CUT, which then takes its place. */
static void join_cut_calls(struct pk_bolt_profile *profile, struct pk_bolt_profile *cut,
                           unsigned threads)
{
    struct pk_bolt_header header = profile->header;
    profile->header = (struct pk_bolt_header){0};
    pk_bolt_absorb(cut, profile, threads);
    *profile = *cut;
    profile->header = header;
    pk_bolt_settle(profile, threads);
}

static void apply(struct pk_bolt_profile *profile, const struct function *functions,
                  const struct pk_options *options)
{
    struct pk_bolt_profile cut = {0};
    /* A report counts each record for one function, and BOLT does not read it. */
    if (!options->measures_whole)
        cut_calls(profile, functions, &cut);
    remove_records(profile, functions);
    if (cut.groups.count)
        join_cut_calls(profile, &cut, options->threads);
}

struct pk_error *pk_bolt_filter(struct pk_bolt_profile *profile, const struct pk_options *options)
{
    if (profile->header.form && !pk_bolt_is_fdata(profile->header.form))
        return pk_usage_error("patterns select functions, and a pre-aggregated profile has only "
                              "addresses; turn it into fdata with perf2bolt --pa");
    struct filtering filtering = {.count = profile->groups.count};
    filtering.functions = pk_alloc_zeroed(filtering.count, sizeof *filtering.functions);
    list_functions(&filtering, profile);
    struct pk_filterable subject = {.profile = &filtering,
                                    .names = &filtering.spellings,
                                    .weight = pk_bolt_total(profile),
                                    .measure = "the samples",
                                    .search = search_functions,
                                    .commit = commit};
    struct pk_error *error = pk_filter_apply(options->filter, &subject);
    if (!error)
        apply(profile, filtering.functions, options);
    free(filtering.functions);
    pk_names_fini(&filtering.spellings);
    return error;
}
