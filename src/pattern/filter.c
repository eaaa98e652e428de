#include "pattern/filter.h"

#include "base/saturate.h"
#include "pattern/hints.h"
#include "pattern/report.h"
#include "pattern/search.h"

struct pk_filter {
    struct pk_pattern_set *keep, *remove;
    struct pk_whole_weight seen; /* of the profiles that it has been applied to */
    bool met_hashes;
    bool forbids_skipping;
    atomic_bool has_skipped;
};

struct pk_error *pk_filter_new(struct pk_filter **result, const struct pk_filter_options *options)
{
    *result = NULL;
    if (options->anywhere && options->leaf)
        return pk_usage_error("--anywhere and --leaf exclude each other; give one of them");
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

static struct pk_error *apply_set(const struct pk_filter *filter, struct pk_pattern_set *set,
                                  const struct pk_filterable *subject)
{
    if (!set->is_given)
        return NULL;
    PK_TRY(subject->search(subject->profile, set));
    if (set->removes || !filter->has_skipped)
        pk_find_hints(set, subject);
    if (subject->commit)
        subject->commit(subject->profile);
    return NULL;
}

struct pk_error *pk_filter_apply(struct pk_filter *filter, const struct pk_filterable *subject,
                                 struct pk_log *log)
{
    bool has_regex = filter->keep->regex_subjects || filter->remove->regex_subjects;
    if (has_regex && subject->names->hash_count && !filter->met_hashes) {
        pk_log_warning(
            log,
            "a regular expression sees an MD5 name as its decimal value, and this profile has "
            "%s; use a literal pattern, or --names-from",
            pk_grouped(subject->names->hash_count).text);
        filter->met_hashes = true;
    }
    filter->seen.weight = pk_saturating_add(filter->seen.weight, subject->weight);
    filter->seen.measure = subject->measure;
    PK_TRY(apply_set(filter, filter->keep, subject));
    return apply_set(filter, filter->remove, subject);
}

bool pk_filter_can_skip(const struct pk_filter *filter)
{
    const struct pk_pattern_set *keep = filter->keep;
    return keep->is_given && !filter->forbids_skipping && !keep->options->demangle &&
           !(keep->subjects & PK_SUBJECT_NAMES) &&
           !(keep->regex_subjects & ~(unsigned)PK_SUBJECT_KEYS);
}

bool pk_filter_may_keep(struct pk_filter *filter, const struct pk_names *names,
                        const struct pk_contexts *contexts, pk_context function, bool is_context)
{
    if (!pk_filter_can_skip(filter) ||
        pk_key_may_match(filter->keep, names, contexts, function, is_context))
        return true;
    if (!filter->has_skipped) /* reading first keeps the cache line shared among threads */
        filter->has_skipped = true;
    return false;
}

bool pk_filter_needs_whole_input(const struct pk_filter *filter)
{
    const struct pk_pattern_set *keep = filter->keep;
    if (!filter->has_skipped || keep->options->dialect != PK_PROFKIT_PATTERNS)
        return false;
    for (size_t i = 0; i < keep->patterns.count; i++)
        if (!pk_pattern_has_matched(keep, &keep->patterns.items[i]))
            return true;
    return false;
}

void pk_filter_start_over(struct pk_filter *filter)
{
    pk_pattern_set_reset(filter->keep);
    pk_pattern_set_reset(filter->remove);
    filter->seen.weight = 0;
    filter->has_skipped = false;
    filter->forbids_skipping = true;
}

struct pk_error *pk_filter_report(const struct pk_filter *filter, struct pk_log *log)
{
    size_t misses = pk_pattern_set_report(filter->keep, filter->seen, log);
    misses += pk_pattern_set_report(filter->remove, filter->seen, log);
    if (!misses || !filter->keep->options->require_match)
        return NULL;
    return pk_error_new(PK_THRESHOLD_MISSED,
                        "--require-match: %zu pattern%s matched nothing, so nothing was written",
                        misses, pk_plural(misses));
}
