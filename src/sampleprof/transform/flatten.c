/*
 * A profile has contexts, is nested or is flat, and this file makes the last. Each of these says
 * that foo has 5 samples when main calls it from line 2:
 *
 *     contexts               nested            flat
 *     [main]:1:1             main:6:1          main:1:1
 *      1: 1                   1: 1              1: 1
 *     [main:2 @ foo]:5:5      2: foo:5          2: 5 foo:5
 *      1: 5                    1: 5            foo:5:5
 *                                               1: 5
 */
#include "base/table.h"
#include "sampleprof/model/forest.h"
#include "sampleprof/transform/calls.h"
#include "sampleprof/transform/transform.h"

/* The latest sum of the copies of one function. */
struct latest_sum {
    struct {
        uint64_t name, checksum;
    } key;
    size_t tree;
};

/* What one thread has gathered. The trees have no inlinees, and no contexts yet. */
struct gathering {
    struct pk_forest forest;
    PK_TABLE(struct latest_sum) sums;
    struct pk_store *scratch; /* of the function being visited */
    PK_CACHE_LINE_GAP;
};

static void gather(struct gathering *gathering, struct pk_body body, uint64_t head)
{
    struct pk_forest *forest = &gathering->forest;
    body.inlinee_count = 0;
    struct latest_sum wanted = {{body.name, body.checksum}, forest->trees.count};
    uint32_t id = pk_table_find(&gathering->sums, &wanted.key);
    if (id == PK_NONE) {
        (void)pk_table_add(&gathering->sums, wanted);
    } else {
        struct pk_tree *sum = pk_vector_at(&forest->trees, gathering->sums.items[id].tree);
        if (pk_body_is_cheap_to_add(&sum->body, &body)) {
            pk_body_add(&sum->body, &body, &forest->store);
            pk_count_add(&sum->head, head, &forest->store.saturated);
            return;
        }
        gathering->sums.items[id] = wanted;
    }
    *pk_vector_add(&forest->trees) =
        (struct pk_tree){pk_body_copy(&body, &forest->store), head, PK_NONE};
}

/* Replaces the functions of PROFILE with what VISIT gathers from them, given an array by worker. */
static void replace_with_gathered(struct pk_profile *profile, pk_visit_fn *visit)
{
    struct gathering *gatherings = pk_alloc_zeroed(profile->threads, sizeof *gatherings);
    profile->saturated |= pk_profile_visit(profile, visit, gatherings);
    struct pk_forest forest = {0};
    for (struct gathering *part = gatherings; part < gatherings + profile->threads; part++) {
        pk_forest_join(&forest, &part->forest);
        pk_table_fini(&part->sums);
    }
    free(gatherings);
    pk_forest_make_plain(&forest, &profile->contexts);
    pk_profile_take_forest(profile, &forest, NULL);
    profile->flags &= ~(unsigned)PK_CONTEXTS;
    pk_profile_settle(profile);
}

/* Gathers BODY with a call in place of each inlinee. */
static void uninline(void *context, struct pk_body *body)
{
    struct gathering *gathering = context;
    struct pk_store *scratch = gathering->scratch;
    struct pk_body flat = *body, calls = {0};
    for (size_t i = 0; i < body->inlinee_count; i++) {
        const struct pk_body *inlinee = &body->inlinees[i];
        uint64_t count = pk_body_entry_estimate(inlinee);
        pk_calls_note(&calls, body->inlinee_count, inlinee, count, scratch);
        flat.total = pk_saturating_subtract(flat.total, inlinee->total);
        pk_count_add(&flat.total, count, &scratch->saturated);
    }
    pk_body_add_calls(&flat, &calls, scratch);
    gather(gathering, flat, 0);
}

static void uninline_function(void *gatherings, struct pk_visit *visit)
{
    struct gathering *gathering = (struct gathering *)gatherings + visit->worker;
    gathering->scratch = &visit->unpacker.store;
    pk_body_walk(pk_visited_body(visit), PK_WITHOUT_DUPLICATES, uninline, gathering);
}

/* Also keeps the sum, so that later passes need not add it up again. */
static void estimate_head(void *context PK_UNUSED, struct pk_visit *visit)
{
    visit->function->head = pk_body_entry_estimate(pk_edited_body(visit));
}

void pk_profile_flatten(struct pk_profile *profile)
{
    if (!(profile->flags & PK_CONTEXTS)) {
        replace_with_gathered(profile, uninline_function);
        pk_profile_apply(profile, estimate_head, NULL);
        return;
    }
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct pk_function *function = &profile->functions.items[i];
        function->context = pk_plain_context(&profile->contexts, function->name);
        function->attributes = 0;
    }
    profile->flags &= ~(unsigned)PK_CONTEXTS;
    pk_profile_settle(profile);
}

/* BODY without its metadata, and without the share of its inlinees in its total. */
static struct pk_body own_counts(struct pk_body body)
{
    body.total = pk_body_own_total(&body);
    body.checksum = body.attributes = 0;
    return body;
}

static void gather_inlinees(void *gathering, struct pk_body *body)
{
    for (size_t i = 0; i < body->inlinee_count; i++)
        if (body->inlinees[i].line_count && !pk_is_duplicate(&body->inlinees[i]))
            gather(gathering, own_counts(body->inlinees[i]), 0);
}

static void gather_copies(void *gatherings, struct pk_visit *visit)
{
    struct gathering *gathering = (struct gathering *)gatherings + visit->worker;
    gather(gathering, own_counts(*pk_visited_body(visit)), visit->function->head);
    pk_body_walk(visit->body, PK_WITHOUT_DUPLICATES, gather_inlinees, gathering);
}

void pk_profile_sum_by_function(struct pk_profile *profile)
{
    replace_with_gathered(profile, gather_copies);
}
