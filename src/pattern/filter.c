#include "pattern/filter.h"

#include "base/saturate.h"
#include "pattern/hints.h"
#include "pattern/report.h"

struct pk_filter {
    struct pk_pattern_set sets[PK_PURPOSES];
    struct pk_searched searched;
};

struct pk_error *pk_filter_new(struct pk_filter **result, const struct pk_filter_options *options)
{
    *result = NULL;
    if (options->anywhere && options->leaf)
        return pk_usage_error("--anywhere and --leaf exclude each other; give one of them");
    struct pk_filter *filter = pk_alloc_zeroed(1, sizeof *filter);
    struct pk_error *error = NULL;
    bool is_given = false;
    for (enum pk_purpose purpose = 0; purpose < PK_PURPOSES && !error; purpose++) {
        error = pk_pattern_set_init(&filter->sets[purpose], options, purpose);
        is_given |= filter->sets[purpose].is_given;
    }
    if (error || !is_given)
        pk_filter_free(filter);
    else
        *result = filter;
    return error;
}

void pk_filter_free(struct pk_filter *filter)
{
    for (int purpose = 0; filter && purpose < PK_PURPOSES; purpose++)
        pk_pattern_set_fini(&filter->sets[purpose]);
    free(filter);
}

bool pk_filter_has(const struct pk_filter *filter, enum pk_purpose purpose)
{
    return filter && filter->sets[purpose].is_given;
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
    PK_TRY(apply_set(&filter->sets[PK_KEEPING], subject));
    return apply_set(&filter->sets[PK_REMOVING], subject);
}

struct pk_error *pk_filter_outline(struct pk_filter *filter, const struct pk_filterable *subject)
{
    return apply_set(&filter->sets[PK_OUTLINING], subject);
}

static bool keeps_nothing(const struct pk_filter *filter)
{
    const struct pk_pattern_set *keep = &filter->sets[PK_KEEPING];
    for (size_t i = 0; i < keep->patterns.count; i++)
        if (keep->patterns.items[i].matched ||
            pk_pattern_is_blind(&keep->patterns.items[i], filter->searched.hashes))
            return false;
    return keep->is_given;
}

struct pk_error *pk_filter_report(const struct pk_filter *filter, struct pk_log *log)
{
    const struct pk_filter_options *options = filter->sets->options;
    bool must_match =
        options->require_match && !(options->may_keep_nothing && keeps_nothing(filter));
    size_t misses = 0;
    for (int purpose = 0; purpose < PK_PURPOSES; purpose++)
        misses += pk_pattern_set_report(&filter->sets[purpose], &filter->searched, must_match, log);
    if (!misses || !must_match)
        return NULL;
    return pk_error_new(PK_THRESHOLD_MISSED,
                        "nothing was written: correct the pattern%s, or go on regardless with "
                        "--require-match=false",
                        pk_plural(misses));
}
