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
#include "sampleprof/transform/calls.h"
#include "sampleprof/transform/gathering.h"
#include "sampleprof/transform/transform.h"

/* Replaces the functions of PROFILE with what VISIT gathers from them, given an array by worker. */
static void replace_with_gathered(struct pk_profile *profile, pk_visit_fn *visit)
{
    struct pk_gathering *gatherings = pk_alloc_zeroed(profile->threads, sizeof *gatherings);
    profile->saturated |= pk_profile_visit(profile, visit, gatherings);
    struct pk_forest forest = pk_gathered_forest(gatherings, profile);
    free(gatherings);
    pk_profile_take_forest(profile, &forest, NULL);
    profile->flags &= ~(unsigned)PK_CONTEXTS;
    pk_profile_settle(profile);
}

struct uninlining {
    struct pk_gathering *gathering;
    struct pk_store *scratch;
};

/* Gathers BODY with a call in place of each inlinee. */
static void uninline(void *context, struct pk_body *body)
{
    const struct uninlining *uninlining = context;
    struct pk_store *scratch = uninlining->scratch;
    struct pk_body flat = *body, calls = {0};
    for (size_t i = 0; i < body->inlinee_count; i++) {
        const struct pk_body *inlinee = &body->inlinees[i];
        uint64_t count = pk_body_entry_estimate(inlinee);
        pk_calls_note(&calls, body->inlinee_count, inlinee, count, scratch);
        flat.total = pk_saturating_subtract(flat.total, inlinee->total);
        pk_count_add(&flat.total, count, &scratch->saturated);
    }
    pk_body_add_calls(&flat, &calls, scratch);
    flat.inlinee_count = 0;
    pk_gather(uninlining->gathering, flat, 0);
}

static void uninline_function(void *gatherings, struct pk_visit *visit)
{
    struct uninlining uninlining = {(struct pk_gathering *)gatherings + visit->worker,
                                    &visit->unpacker.store};
    pk_body_walk(pk_visited_body(visit), PK_WITHOUT_DUPLICATES, uninline, &uninlining);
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

/* BODY without its metadata, its inlinees and their share of its total. */
static struct pk_body own_counts(struct pk_body body)
{
    body.total = pk_body_own_total(&body);
    body.checksum = body.attributes = body.inlinee_count = 0;
    return body;
}

static void gather_inlinees(void *gathering, struct pk_body *body)
{
    for (size_t i = 0; i < body->inlinee_count; i++)
        if (body->inlinees[i].line_count && !pk_is_duplicate(&body->inlinees[i]))
            pk_gather(gathering, own_counts(body->inlinees[i]), 0);
}

static void gather_copies(void *gatherings, struct pk_visit *visit)
{
    struct pk_gathering *gathering = (struct pk_gathering *)gatherings + visit->worker;
    pk_gather(gathering, own_counts(*pk_visited_body(visit)), visit->function->head);
    pk_body_walk(visit->body, PK_WITHOUT_DUPLICATES, gather_inlinees, gathering);
}

void pk_profile_sum_by_function(struct pk_profile *profile)
{
    replace_with_gathered(profile, gather_copies);
}
