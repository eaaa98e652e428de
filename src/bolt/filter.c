#include "bolt/filter.h"

#include "base/saturate.h"
#include "pattern/search.h"

struct function {
    bool is_present; /* it has records, and no pattern has removed it yet */
    bool stays;      /* after the patterns that are being applied */
    uint64_t samples;
    pk_name name, symbol; /* among the spellings: as in "g/a.c/1" and "g" */
};

struct filtering {
    struct pk_names spellings;
    struct function *functions; /* by the profile's name */
    size_t count;
};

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
            owner->samples = pk_saturating_add(owner->samples, pk_bolt_record_samples(record));
        }
    }
}

static struct pk_error *search_functions(void *context, struct pk_pattern_set *set)
{
    struct filtering *filtering = context;
    struct pk_search search;
    pk_search_init(&search, set, &filtering->spellings, 1);
    for (size_t i = 0; i < filtering->count; i++) {
        struct function *function = &filtering->functions[i];
        if (!function->is_present)
            continue;
        pk_test_function(search.testers, function->name);
        if (function->symbol != function->name)
            pk_test_function(search.testers, function->symbol);
        bool matched = pk_credit_match(search.testers, PK_SUBJECT_KEYS, function->samples);
        if (!set->trial)
            function->stays = matched != set->removes;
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

struct pk_error *pk_bolt_filter(struct pk_bolt_profile *profile, struct pk_filter *filter,
                                struct pk_log *log)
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
    struct pk_error *error = pk_filter_apply(filter, &subject, log);
    if (!error)
        remove_records(profile, filtering.functions);
    free(filtering.functions);
    pk_names_fini(&filtering.spellings);
    return error;
}
