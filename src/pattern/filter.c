#include "pattern/filter.h"

#include "pattern/patterns.h"

struct pk_filter {
    struct pk_pattern_set *keep, *remove;
    bool was_applied, met_hashes;
};

struct pk_error *pk_filter_new(struct pk_filter **result, const struct pk_filter_options *options)
{
    struct pk_filter *filter = pk_alloc_zeroed(1, sizeof *filter);
    filter->keep = pk_alloc_zeroed(1, sizeof *filter->keep);
    filter->remove = pk_alloc_zeroed(1, sizeof *filter->remove);
    struct pk_error *error = pk_pattern_set_init(filter->keep, options, false);
    if (!error)
        error = pk_pattern_set_init(filter->remove, options, true);
    if (error || !(filter->keep->is_given || filter->remove->is_given)) {
        pk_filter_free(filter);
        filter = NULL;
    }
    *result = filter;
    return error;
}

void pk_filter_free(struct pk_filter *filter)
{
    if (!filter)
        return;
    pk_pattern_set_fini(filter->keep);
    pk_pattern_set_fini(filter->remove);
    free(filter->keep);
    free(filter->remove);
    free(filter);
}

struct pk_error *pk_filter_apply(struct pk_filter *filter, struct pk_profile *profile,
                                 struct pk_log *log)
{
    bool has_regex = filter->keep->regexes.count || filter->remove->regexes.count;
    if (has_regex && profile->names.hash_count && !filter->met_hashes) {
        pk_log_warning(
            log,
            "a regular expression sees an MD5 name as its decimal value, and this profile has "
            "%s; use a literal pattern, or --names-from",
            pk_grouped(profile->names.hash_count).text);
        filter->met_hashes = true;
    }
    uint64_t total = pk_profile_total(profile);
    struct pk_pattern_set *sets[] = {filter->keep, filter->remove};
    for (size_t i = 0; i < PK_COUNT(sets); i++) {
        sets[i]->samples_seen = pk_saturating_add(sets[i]->samples_seen, total);
        if (sets[i]->is_given)
            PK_TRY(pk_pattern_set_apply(sets[i], profile));
    }
    filter->was_applied = true;
    pk_profile_sort(profile);
    return NULL;
}

bool pk_filter_can_skip(const struct pk_filter *filter)
{
    const struct pk_pattern_set *keep = filter->keep;
    return keep->is_given && !keep->options->demangle && !(keep->scopes & PK_SCOPE_NAMES) &&
           !(keep->regex_scopes & (PK_SCOPE_INLINEES | PK_SCOPE_TARGETS));
}

bool pk_filter_may_keep(const struct pk_filter *filter, const struct pk_profile *profile,
                        pk_context function)
{
    return !pk_filter_can_skip(filter) || pk_pattern_set_may_match(filter->keep, profile, function);
}

static struct pk_error *match_any(struct pk_pattern_set *set, const struct pk_text *spellings,
                                  size_t count, bool *matched)
{
    struct pk_profile profile;
    pk_profile_init(&profile, 1);
    for (size_t i = 0; i < count; i++) {
        struct pk_body body = {.name = pk_names_intern_verbatim(&profile.names, spellings[i])};
        pk_profile_add(&profile, pk_contexts_intern(&profile.contexts, PK_NONE, 0, body.name), 0,
                       &body);
    }
    struct pk_error *error = pk_pattern_set_apply(set, &profile);
    *matched = profile.functions.count != (set->removes ? count : 0);
    pk_profile_fini(&profile);
    return error;
}

struct pk_error *pk_filter_test_name(struct pk_filter *filter, const struct pk_text *spellings,
                                     size_t count, bool *kept)
{
    bool removed = false;
    filter->was_applied = *kept = true;
    if (filter->keep->is_given)
        PK_TRY(match_any(filter->keep, spellings, count, kept));
    if (*kept && filter->remove->is_given)
        PK_TRY(match_any(filter->remove, spellings, count, &removed));
    *kept &= !removed;
    return NULL;
}

void pk_filter_report(const struct pk_filter *filter, struct pk_log *log)
{
    if (!filter->was_applied)
        return;
    pk_pattern_set_report(filter->keep, log);
    pk_pattern_set_report(filter->remove, log);
}
