#include "sampleprof/transform/scale.h"

enum { MAX_DECIMALS = 18 };

bool pk_ratio_parse(struct pk_text text, struct pk_ratio *ratio)
{
    const char *at = text.start, *end = pk_text_end(text);
    *ratio = (struct pk_ratio){0, 1};
    if (!pk_text_starts_with(text, ".") && !pk_scan_decimal(&at, end, &ratio->numerator))
        return false;
    if (at < end && *at++ != '.')
        return false;
    while (end > at && end[-1] == '0')
        end--;
    if (end - at > MAX_DECIMALS)
        return false;
    for (; at < end; at++) {
        pk_u128 numerator = (pk_u128)ratio->numerator * 10 + (unsigned)(*at - '0');
        if (!pk_is_digit(*at) || numerator > UINT64_MAX)
            return false;
        *ratio = (struct pk_ratio){(uint64_t)numerator, ratio->denominator * 10};
    }
    return ratio->numerator > 0;
}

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
