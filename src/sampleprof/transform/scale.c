/* Multiplying every count of a profile. */
#include "sampleprof/transform/transform.h"

static void scale_body(struct pk_body *body, struct pk_ratio ratio, bool *saturated)
{
    body->total = pk_scale_count(body->total, ratio, saturated);
    for (size_t i = 0; i < body->line_count; i++)
        body->lines[i].count = pk_scale_count(body->lines[i].count, ratio, saturated);
    for (size_t i = 0; i < body->target_count; i++)
        body->targets[i].count = pk_scale_count(body->targets[i].count, ratio, saturated);
    for (size_t i = 0; i < body->vtable_count; i++)
        body->vtables[i].count = pk_scale_count(body->vtables[i].count, ratio, saturated);
    for (size_t i = 0; i < body->inlinee_count; i++)
        scale_body(&body->inlinees[i], ratio, saturated);
}

struct scaling {
    struct pk_store *stores;
    struct pk_ratio ratio;
};

static void scale_function(void *context, struct pk_function *function, unsigned worker)
{
    const struct scaling *scaling = context;
    bool *saturated = &scaling->stores[worker].saturated;
    function->head = pk_scale_count(function->head, scaling->ratio, saturated);
    scale_body(&function->body, scaling->ratio, saturated);
}

void pk_profile_scale(struct pk_profile *profile, struct pk_ratio ratio)
{
    if (ratio.numerator != ratio.denominator)
        pk_profile_each(profile, scale_function, &(struct scaling){profile->stores, ratio});
}
