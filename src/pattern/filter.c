#include "pattern/filter.h"

#include "base/saturate.h"
#include "pattern/search.h"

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

bool pk_filter_selects(const struct pk_filter *filter)
{
    return filter->keep->is_given;
}

struct pk_error *pk_filter_apply(struct pk_filter *filter, const struct pk_names *names,
                                 uint64_t samples, pk_apply_patterns_fn *apply, void *profile,
                                 struct pk_log *log)
{
    bool has_regex = filter->keep->regexes.count || filter->remove->regexes.count;
    if (has_regex && names->hash_count && !filter->met_hashes) {
        pk_log_warning(
            log,
            "a regular expression sees an MD5 name as its decimal value, and this profile has "
            "%s; use a literal pattern, or --names-from",
            pk_grouped(names->hash_count).text);
        filter->met_hashes = true;
    }
    struct pk_pattern_set *sets[] = {filter->keep, filter->remove};
    for (size_t i = 0; i < PK_COUNT(sets); i++) {
        sets[i]->samples_seen = pk_saturating_add(sets[i]->samples_seen, samples);
        if (sets[i]->is_given)
            PK_TRY(apply(profile, sets[i]));
    }
    filter->was_applied = true;
    return NULL;
}

bool pk_filter_can_skip(const struct pk_filter *filter)
{
    const struct pk_pattern_set *keep = filter->keep;
    return keep->is_given && !keep->options->demangle && !(keep->subjects & PK_SUBJECT_NAMES) &&
           !(keep->regex_subjects & (PK_SUBJECT_INLINEES | PK_SUBJECT_TARGETS));
}

bool pk_filter_may_keep(const struct pk_filter *filter, const struct pk_names *names,
                        const struct pk_contexts *contexts, pk_context function, bool is_context)
{
    return !pk_filter_can_skip(filter) ||
           pk_key_may_match(filter->keep, names, contexts, function, is_context);
}

void pk_filter_report(const struct pk_filter *filter, struct pk_log *log)
{
    if (!filter->was_applied)
        return;
    pk_pattern_set_report(filter->keep, log);
    pk_pattern_set_report(filter->remove, log);
}
