/*
 * Takes what patterns match out of its callers, so that a compiler has no inlining to replay, and
 * gives its samples to the function's own record:
 *
 *     main:9:1          main:4:1          [main:2 @ foo]            [foo]
 *      1: 1              1: 1             [main:2 @ foo:1 @ bar]    [foo:1 @ bar]
 *      2: foo:8          2: 3 foo:3
 *       1: 3            foo:8:3
 *       2: 5             1: 3
 *                        2: 5
 */
#include "base/parallel.h"
#include "sampleprof/transform/calls.h"
#include "sampleprof/transform/gathering.h"
#include "sampleprof/transform/searching.h"
#include "sampleprof/transform/transform.h"

struct outlining {
    struct pk_profile *profile;
    struct pk_search search;
    struct pk_gathering *gatherings; /* by worker */
    bool *is_cut;                    /* by context: it has matched, and loses its callers */
};

/* One function's walk. */
struct walk {
    struct pk_tester *tester;
    struct pk_gathering *gathering;
    struct pk_store *scratch;
    bool has_changed;
};

/* What lies around a body. */
struct surroundings {
    bool is_in_match;
    bool is_duplicate; /* its samples are in its function's own record already */
};

static void outline_body(struct walk *walk, struct pk_body *body, struct pk_path path,
                         struct surroundings around)
{
    if (!pk_may_match_below(walk->tester->search->set, path))
        return;
    struct pk_body calls = {0};
    uint32_t kept = 0;
    for (size_t i = 0; i < body->inlinee_count; i++) {
        struct pk_body *inlinee = &body->inlinees[i];
        uint64_t total = inlinee->total;
        struct pk_path inner = pk_test_inlinee(walk->tester, path, inlinee->site, inlinee->name);
        bool matched =
            pk_credit_match(walk->tester, PK_SUBJECT_INLINEES, around.is_in_match ? 0 : total);
        bool goes = matched && !pk_only_looks(walk->tester);
        uint64_t entries = goes ? pk_body_entry_estimate(inlinee) : 0;
        struct surroundings inside = {around.is_in_match || matched,
                                      around.is_duplicate || pk_is_duplicate(inlinee)};
        outline_body(walk, inlinee, inner, inside);
        uint64_t new_total = goes ? entries : inlinee->total;
        if (new_total != total) {
            body->total = pk_saturating_subtract(body->total, total);
            pk_count_add(&body->total, new_total, &walk->scratch->saturated);
        }
        if (!goes) {
            body->inlinees[kept++] = *inlinee;
            continue;
        }
        pk_calls_note(&calls, body->inlinee_count, inlinee, entries, walk->scratch);
        inlinee->site = inlinee->attributes = 0;
        if (!inside.is_duplicate)
            pk_gather(walk->gathering, *inlinee, entries);
    }
    body->inlinee_count = kept;
    walk->has_changed |= calls.line_count > 0;
    pk_body_add_calls(body, &calls, walk->scratch);
}

static void outline_function(void *context, struct pk_visit *visit)
{
    const struct outlining *outlining = context;
    const struct pk_profile *profile = outlining->profile;
    struct pk_tester *tester = &outlining->search.testers[visit->worker];
    struct pk_path path = pk_test_key(tester, profile, visit->function);
    pk_forget_matches(tester); /* a function has no caller to leave, and contexts are done */
    if (!pk_may_match_below(outlining->search.set, path))
        return;
    struct walk walk = {tester, &outlining->gatherings[visit->worker], &visit->unpacker.store,
                        false};
    outline_body(&walk, pk_visited_body(visit), path, (struct surroundings){0});
    visit->is_edited = walk.has_changed;
}

struct frame_use {
    uint64_t total; /* of its own record */
    bool is_used;   /* by that, or by the record of a callee */
};

struct context_search {
    const struct outlining *outlining;
    const struct frame_use *uses; /* by context */
};

static void test_contexts(void *context, size_t first, size_t end, unsigned worker)
{
    const struct context_search *testing = context;
    const struct outlining *outlining = testing->outlining;
    const struct pk_contexts *contexts = &outlining->profile->contexts;
    struct pk_tester *tester = &outlining->search.testers[worker];
    for (pk_context id = (pk_context)first; id < end; id++) {
        if (!testing->uses[id].is_used || pk_context_frame(contexts, id)->parent == PK_NONE)
            continue;
        pk_test_context(tester, contexts, id);
        if (pk_credit_match(tester, PK_SUBJECT_KEYS, testing->uses[id].total))
            outlining->is_cut[id] |= !pk_only_looks(tester);
    }
}

/* A context is tested even if only its callees have records. */
static void search_contexts(const struct outlining *outlining)
{
    enum { BATCH = 256 };
    const struct pk_profile *profile = outlining->profile;
    size_t count = profile->contexts.frames.count;
    struct frame_use *uses = pk_alloc_zeroed(count, sizeof *uses);
    for (size_t i = 0; i < profile->functions.count; i++)
        uses[profile->functions.items[i].context] =
            (struct frame_use){profile->functions.items[i].total, true};
    for (size_t id = count; id-- > 0;) {
        pk_context parent = pk_context_frame(&profile->contexts, (pk_context)id)->parent;
        if (parent != PK_NONE)
            uses[parent].is_used |= uses[id].is_used;
    }
    pk_parallel_ranges(profile->threads, count, BATCH, test_contexts,
                       &(struct context_search){outlining, uses});
    free(uses);
}

static struct pk_error *search(void *context, struct pk_pattern_set *set)
{
    struct outlining *outlining = context;
    struct pk_profile *profile = outlining->profile;
    pk_search_init(&outlining->search, set, &profile->names, NULL, profile->threads);
    if (profile->flags & PK_CONTEXTS)
        search_contexts(outlining);
    pk_profile_apply(profile, outline_function, outlining);
    return pk_search_fini(&outlining->search);
}

static void cut_contexts(struct pk_profile *profile, const bool *is_cut)
{
    size_t count = profile->contexts.frames.count;
    pk_context *moved = pk_alloc(count, sizeof *moved);
    for (pk_context id = 0; id < count; id++) {
        struct pk_frame frame = *pk_context_frame(&profile->contexts, id);
        if (is_cut[id])
            moved[id] = pk_plain_context(&profile->contexts, frame.name);
        else if (frame.parent == PK_NONE || moved[frame.parent] == frame.parent)
            moved[id] = id;
        else
            moved[id] =
                pk_contexts_intern(&profile->contexts, moved[frame.parent], frame.site, frame.name);
    }
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct pk_function *function = &profile->functions.items[i];
        function->attributes = is_cut[function->context] ? 0 : function->attributes;
        function->context = moved[function->context];
    }
    free(moved);
}

static void commit(void *context)
{
    const struct outlining *outlining = context;
    struct pk_profile *profile = outlining->profile;
    cut_contexts(profile, outlining->is_cut);
    struct pk_forest forest = pk_gathered_forest(outlining->gatherings, profile);
    pk_profile_add_forest(profile, &forest, NULL);
    pk_profile_settle(profile);
}

struct pk_error *pk_profile_outline(struct pk_profile *profile, struct pk_filter *filter)
{
    struct outlining outlining = {
        .profile = profile,
        .gatherings = pk_alloc_zeroed(profile->threads, sizeof *outlining.gatherings),
        .is_cut = pk_alloc_zeroed(profile->contexts.frames.count, sizeof *outlining.is_cut)};
    struct pk_filterable subject = pk_filterable_of(profile, search, commit, &outlining);
    struct pk_error *error = pk_filter_outline(filter, &subject);
    struct pk_forest unused =
        pk_gathered_forest(outlining.gatherings, profile); /* after an error */
    pk_forest_fini(&unused);
    free(outlining.gatherings);
    free(outlining.is_cut);
    return error;
}
