#include "pattern/filter.h"

#include "base/saturate.h"
#include "pattern/hints.h"
#include "pattern/report.h"
#include "pattern/search.h"

struct pk_filter {
    struct pk_pattern_set *keep, *remove;
    struct pk_searched searched;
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

struct pk_error *pk_filter_apply(struct pk_filter *filter, const struct pk_filterable *subject)
{
    struct pk_searched *searched = &filter->searched;
    searched->whole = (struct pk_whole_weight){
        pk_saturating_add(searched->whole.weight, subject->weight), subject->measure};
    searched->hashes = PK_MAX(searched->hashes, subject->names->hash_count);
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
    filter->searched = (struct pk_searched){0};
    filter->has_skipped = false;
    filter->forbids_skipping = true;
}

static bool keeps_nothing(const struct pk_filter *filter)
{
    const struct pk_pattern_set *keep = filter->keep;
    for (size_t i = 0; i < keep->patterns.count; i++)
        if (keep->patterns.items[i].matched ||
            pk_pattern_is_blind(&keep->patterns.items[i], filter->searched.hashes))
            return false;
    return keep->is_given;
}

struct pk_error *pk_filter_report(const struct pk_filter *filter, struct pk_log *log)
{
    const struct pk_filter_options *options = filter->keep->options;
    bool must_match =
        options->require_match && !(options->may_keep_nothing && keeps_nothing(filter));
    size_t misses = pk_pattern_set_report(filter->keep, &filter->searched, must_match, log);
    misses += pk_pattern_set_report(filter->remove, &filter->searched, must_match, log);
    if (!misses || !must_match)
        return NULL;
    return pk_error_new(PK_THRESHOLD_MISSED,
                        "nothing was written: correct the pattern%s, or go on regardless with "
                        "--require-match=false",
                        pk_plural(misses));
}
