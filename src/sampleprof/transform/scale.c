/* Multiplying every count of a profile. */
#include "base/sort.h"
#include "sampleprof/transform/transform.h"

struct pk_rounder {
    struct pk_rounding rounding;
    PK_CACHE_LINE_GAP;
};

struct pk_scaling pk_scaling_by(const struct pk_profile *profile, struct pk_ratio ratio)
{
    struct pk_scaling scaling = {ratio, NULL, profile->threads,
                                 pk_alloc(profile->threads, sizeof *scaling.rounders)};
    for (unsigned i = 0; i < profile->threads; i++)
        scaling.rounders[i].rounding = pk_rounding_for(ratio);
    return scaling;
}

static void preview_body(const struct pk_body *body, bool is_duplicate,
                         struct pk_rounding *rounding)
{
    pk_rounding_see(rounding, body->total);
    for (size_t i = 0; i < body->line_count; i++) {
        if (is_duplicate)
            pk_rounding_see(rounding, body->lines[i].count);
        else
            pk_rounding_weigh(rounding, body->lines[i].count);
    }
    for (size_t i = 0; i < body->target_count; i++)
        pk_rounding_see(rounding, body->targets[i].count);
    for (size_t i = 0; i < body->vtable_count; i++)
        pk_rounding_see(rounding, body->vtables[i].count);
    for (size_t i = 0; i < body->inlinee_count; i++)
        preview_body(&body->inlinees[i], is_duplicate || pk_is_duplicate(&body->inlinees[i]),
                     rounding);
}

void pk_scale_function(void *context, struct pk_visit *visit)
{
    const struct pk_scaling *scaling = context;
    struct pk_function *function = visit->function;
    struct pk_body *body = pk_edited_body(visit);
    struct pk_store *store = &visit->unpacker.store;
    struct pk_rounding *rounding = &scaling->rounders[visit->worker].rounding;
    pk_rounding_see(rounding, function->head);
    preview_body(body, false, rounding);
    function->head = pk_scale_count(function->head, scaling->ratio, &store->saturated);
    pk_body_scale(body, scaling->ratio, store);
    if (scaling->totals)
        body->total = scaling->totals[visit->index];
}

struct pk_rounding pk_scaling_finish(struct pk_scaling *scaling)
{
    struct pk_rounding sum = pk_rounding_for(scaling->ratio);
    for (unsigned i = 0; i < scaling->threads; i++) {
        const struct pk_rounding *part = &scaling->rounders[i].rounding;
        sum.zeroed += part->zeroed;
        sum.keeps_any |= part->keeps_any;
        sum.lost += part->lost;
        sum.all += part->all;
    }
    free(scaling->totals);
    free(scaling->rounders);
    return sum;
}

/* Whether two counts in different places may yet turn out to be one. */
static bool has_unsummed_counts(const struct pk_profile *profile)
{
    for (size_t i = 0; i < profile->functions.count; i++)
        if (pk_function_is_sum(&profile->functions.items[i]))
            return true;
    return profile->names.hash_count && profile->names.hash_count < pk_names_count(&profile->names);
}

void pk_profile_weigh(struct pk_profile *profile, struct pk_ratio ratio)
{
    /* Each count is rounded once, so those that belong together are added up first. */
    if (ratio.denominator != 1 && has_unsummed_counts(profile)) {
        pk_profile_sort_names(profile);
        pk_profile_repack(profile);
    }
    for (struct pk_pack *pack = profile->packs; pack; pack = pack->next) {
        assert(pk_ratio_is_one(pack->weight));
        pack->weight = ratio;
    }
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct pk_function *function = &profile->functions.items[i];
        function->head = pk_scale_count(function->head, ratio, &profile->saturated);
        function->total = pk_scale_count(function->total, ratio, &profile->saturated);
    }
}

/* Each total is rounded down, and those with the largest remainders then make up the sum. */
static uint64_t *apportion(const struct pk_profile *profile, struct pk_ratio ratio)
{
    size_t count = profile->functions.count;
    uint64_t *totals = pk_alloc(count, sizeof *totals), missing = ratio.numerator;
    struct pk_sort_key *remainders = pk_alloc(count, sizeof *remainders);
    for (size_t i = 0; i < count; i++) {
        pk_u128 product = (pk_u128)profile->functions.items[i].total * ratio.numerator;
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

struct pk_scaling pk_scaling_to(const struct pk_profile *profile, uint64_t total)
{
    struct pk_ratio ratio = {total, pk_profile_total(profile)};
    assert(ratio.numerator && ratio.denominator);
    struct pk_scaling scaling = pk_scaling_by(profile, ratio);
    scaling.totals = apportion(profile, ratio);
    return scaling;
}
