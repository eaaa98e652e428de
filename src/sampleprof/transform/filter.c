/* Keeps or removes the functions, inlinees and call targets that patterns match. */
#include "sampleprof/transform/searching.h"
#include "sampleprof/transform/transform.h"

struct filtering {
    struct pk_profile *profile;
    const pk_name *aliases;
    struct pk_search search;
    bool *keep; /* by function */
};

/* Returns whether any call target of BODY matched. Moves those that stay to the front. */
static bool filter_targets(struct pk_tester *tester, struct pk_body *body, struct pk_path path,
                           uint32_t *kept)
{
    const struct pk_pattern_set *set = tester->search->set;
    if (!pk_tests_call_targets(set))
        return false;
    bool found = false;
    *kept = 0;
    for (size_t i = 0; i < body->target_count; i++) {
        struct pk_target target = body->targets[i];
        pk_test_call_target(tester, path, target.loc, target.name);
        bool matched = pk_credit_match(tester, PK_SUBJECT_TARGETS, 0);
        found |= matched;
        if (pk_only_looks(tester) || matched != pk_removes(set))
            body->targets[(*kept)++] = target;
    }
    return found;
}

struct result {
    bool found;       /* there was a match, at any depth */
    uint64_t removed; /* the sum of the totals of the inlinees that were removed */
};

static struct result filter_body(struct pk_tester *tester, struct pk_body *body,
                                 struct pk_path path);

/* A pattern whose only matches lie inside another's match must not be reported as unmatched. */
static bool looks_inside_matches(const struct pk_pattern_set *set)
{
    return set->patterns.count > 1;
}

/* In a view of source functions, those on the way to a copy would show partial counts. */
static bool keeps_only_copies(const struct pk_pattern_set *set)
{
    return set->options->by_source_function && !set->options->anywhere &&
           set->purpose == PK_KEEPING && set->subjects == PK_SUBJECT_NAMES;
}

static void look_inside_match(struct pk_tester *tester, struct pk_body *body, struct pk_path path)
{
    bool was_inside = tester->inside_match;
    tester->inside_match = true;
    if (looks_inside_matches(tester->search->set))
        filter_body(tester, body, path);
    tester->inside_match = was_inside;
}

static struct result filter_body(struct pk_tester *tester, struct pk_body *body,
                                 struct pk_path path)
{
    const struct pk_pattern_set *set = tester->search->set;
    struct result result = {0};
    if (!pk_may_match_below(set, path))
        return result;
    uint32_t kept = 0, kept_targets = body->target_count;
    result.found = filter_targets(tester, body, path, &kept_targets);
    for (size_t i = 0; i < body->inlinee_count; i++) {
        struct pk_body *inlinee = &body->inlinees[i];
        struct pk_path inner = pk_test_inlinee(tester, path, inlinee->site, inlinee->name);
        uint64_t total = inlinee->total;
        bool matched = pk_credit_match(tester, PK_SUBJECT_INLINEES, total);
        struct result below = {.found = matched};
        if (matched)
            look_inside_match(tester, inlinee, inner);
        else
            below = filter_body(tester, inlinee, inner);

        bool stays = pk_only_looks(tester) || (pk_removes(set) ? !matched : below.found);
        result.found |= below.found;
        pk_add_to(&result.removed, stays ? below.removed : total);
        if (stays && kept++ != i)
            body->inlinees[kept - 1] = *inlinee;
    }
    /* Without a match, BODY stays whole or goes whole. Until then it can explain a miss. */
    if (!result.found)
        return result;
    body->target_count = kept_targets;
    if (keeps_only_copies(set) && !pk_only_looks(tester))
        body->line_count = body->target_count = body->vtable_count = 0;
    body->inlinee_count = kept;
    body->total = pk_saturating_subtract(body->total, result.removed);
    return result;
}

/* A function gets a tree only if a pattern could match inside it. */
static void filter_function(void *context, struct pk_visit *visit)
{
    const struct filtering *filtering = context;
    const struct pk_profile *profile = filtering->profile;
    const struct pk_function *function = visit->function;
    struct pk_tester *tester = &filtering->search.testers[visit->worker];
    const struct pk_pattern_set *set = filtering->search.set;
    enum { TEXT_AHEAD = 4, ENTRY_AHEAD = 12 };
    if (visit->index + ENTRY_AHEAD < profile->functions.count) {
        __builtin_prefetch(&profile->names.entries.items[function[ENTRY_AHEAD].name]);
        pk_text_prefetch(pk_name_text(&profile->names, function[TEXT_AHEAD].name));
    }
    struct pk_path path = pk_test_key(tester, profile, function);
    bool matched = pk_credit_match(tester, PK_SUBJECT_KEYS, function->total), found = false;
    if (pk_may_match_below(set, path) && !matched)
        found = filter_body(tester, pk_visited_body(visit), path).found;
    else if (pk_may_match_below(set, path) && looks_inside_matches(set))
        look_inside_match(tester, pk_visited_body(visit), path);
    if (set->trial)
        return;
    bool stays = pk_removes(set) ? !matched : matched || found;
    filtering->keep[visit->index] = stays;
    /* Packing a tree again takes less than a survey of the bytes that it would leave in use. */
    visit->is_edited = stays && visit->body;
}

static struct pk_error *search(void *context, struct pk_pattern_set *set)
{
    struct filtering *filtering = context;
    pk_search_init(&filtering->search, set, &filtering->profile->names, filtering->aliases,
                   filtering->profile->threads);
    pk_profile_apply(filtering->profile, filter_function, filtering);
    return pk_search_fini(&filtering->search);
}

static void commit(void *context)
{
    const struct filtering *filtering = context;
    pk_profile_keep(filtering->profile, filtering->keep);
}

struct pk_error *pk_profile_filter(struct pk_profile *profile, const pk_name *aliases,
                                   struct pk_filter *filter)
{
    struct filtering filtering = {.profile = profile,
                                  .aliases = aliases,
                                  .keep = pk_alloc(profile->functions.count, sizeof(bool))};
    struct pk_filterable subject = pk_filterable_of(profile, search, commit, &filtering);
    struct pk_error *error = pk_filter_apply(filter, &subject);
    free(filtering.keep);
    pk_profile_sort(profile);
    return error;
}
