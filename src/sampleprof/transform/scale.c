/* Multiplying every count of a profile. */
#include "base/sort.h"
#include "sampleprof/transform/transform.h"

struct scaling {
    struct pk_store *stores;
    struct pk_ratio ratio;
};

static void scale_function(void *context, struct pk_function *function, unsigned worker)
{
    const struct scaling *scaling = context;
    struct pk_store *store = &scaling->stores[worker];
    function->head = pk_scale_count(function->head, scaling->ratio, &store->saturated);
    pk_body_scale(&function->body, scaling->ratio, store);
}

void pk_profile_scale(struct pk_profile *profile, struct pk_ratio ratio)
{
    if (ratio.numerator == ratio.denominator)
        return;
    /* A fraction is rounded once for each count, so the records must be added up first. */
    if (ratio.denominator != 1)
        pk_profile_unpack(profile);
    for (struct pk_pack *pack = profile->packs; pack; pack = pack->next)
        pack->weight = pk_saturating_multiply(pack->weight, ratio.numerator);
    pk_profile_each_packed(profile, scale_function, &(struct scaling){profile->stores, ratio});
}

static void preview_body(const struct pk_body *body, bool is_duplicate,
                         struct pk_rounding *rounding)
{
    pk_rounding_see(rounding, body->total);
    for (size_t i = 0; i < body->line_count; i++)
        (is_duplicate ? pk_rounding_see : pk_rounding_weigh)(rounding, body->lines[i].count);
    for (size_t i = 0; i < body->target_count; i++)
        pk_rounding_see(rounding, body->targets[i].count);
    for (size_t i = 0; i < body->vtable_count; i++)
        pk_rounding_see(rounding, body->vtables[i].count);
    for (size_t i = 0; i < body->inlinee_count; i++)
        preview_body(&body->inlinees[i], is_duplicate || pk_is_duplicate(&body->inlinees[i]),
                     rounding);
}

void pk_profile_preview_rounding(const struct pk_profile *profile, struct pk_rounding *rounding)
{
    assert(!profile->packs);
    for (size_t i = 0; i < profile->functions.count; i++) {
        pk_rounding_see(rounding, profile->functions.items[i].head);
        preview_body(&profile->functions.items[i].body, false, rounding);
    }
}

/* Each total is rounded down, and those with the largest remainders then make up the sum. */
static uint64_t *apportion(const struct pk_profile *profile, struct pk_ratio ratio)
{
    size_t count = profile->functions.count;
    uint64_t *totals = pk_alloc(count, sizeof *totals), missing = ratio.numerator;
    struct pk_sort_key *remainders = pk_alloc(count, sizeof *remainders);
    for (size_t i = 0; i < count; i++) {
        pk_u128 product = (pk_u128)profile->functions.items[i].body.total * ratio.numerator;
        totals[i] = (uint64_t)(product / ratio.denominator);
        missing = pk_saturating_subtract(missing, totals[i]);
        remainders[i] =
            (struct pk_sort_key){~(uint64_t)(product % ratio.denominator), 0, (uint32_t)i};
    }
    pk_sort_keys(remainders, count);
    for (size_t i = 0; i < PK_MIN(missing, count); i++)
        totals[remainders[i].index]++;
    free(remainders);
    return totals;
}

void pk_profile_scale_to(struct pk_profile *profile, uint64_t total)
{
    struct pk_ratio ratio = {total, pk_profile_total(profile)};
    assert(ratio.numerator && ratio.denominator);
    uint64_t *totals = apportion(profile, ratio);
    pk_profile_scale(profile, ratio);
    for (size_t i = 0; i < profile->functions.count; i++)
        profile->functions.items[i].body.total = totals[i];
    free(totals);
    pk_profile_sort(profile);
}

static uint64_t recount_total(struct pk_body *body, bool *saturated)
{
    body->total = 0;
    for (size_t i = 0; i < body->line_count; i++)
        pk_count_add(&body->total, body->lines[i].count, saturated);
    for (size_t i = 0; i < body->inlinee_count; i++)
        pk_count_add(&body->total, recount_total(&body->inlinees[i], saturated), saturated);
    return body->total;
}

void pk_profile_recount_totals(struct pk_profile *profile)
{
    for (size_t i = 0; i < profile->functions.count; i++)
        recount_total(&profile->functions.items[i].body, &profile->stores->saturated);
}
