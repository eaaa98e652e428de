#include "pattern/filter.h"

#include "base/saturate.h"
#include "pattern/hints.h"
#include "pattern/report.h"

struct pk_filter {
    struct pk_pattern_set *keep, *remove;
    struct pk_searched searched;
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

static struct pk_error *apply_set(struct pk_pattern_set *set, const struct pk_filterable *subject)
{
    if (!set->is_given)
        return NULL;
    PK_TRY(subject->search(subject->profile, set));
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
    PK_TRY(apply_set(filter->keep, subject));
    return apply_set(filter->remove, subject);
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
