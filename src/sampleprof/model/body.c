/* Walks over a sealed body, and questions about it. */
#include "sampleprof/model/body.h"

#include "base/sort.h"

void pk_body_walk(struct pk_body *body, enum pk_reach reach, pk_body_fn *visit, void *context)
{
    visit(context, body);
    for (size_t i = 0; i < body->inlinee_count; i++)
        if (reach == PK_WITH_DUPLICATES || !pk_is_duplicate(&body->inlinees[i]))
            pk_body_walk(&body->inlinees[i], reach, visit, context);
}

uint64_t pk_body_drop_inlinees(struct pk_body *body, enum pk_outer_totals totals,
                               pk_unwanted_fn *is_unwanted, void *context)
{
    uint64_t dropped = 0;
    uint32_t kept = 0;
    for (size_t i = 0; i < body->inlinee_count; i++) {
        struct pk_body *inlinee = &body->inlinees[i];
        bool goes = is_unwanted(context, inlinee, body->inlinees + body->inlinee_count);
        pk_add_to(&dropped, goes ? inlinee->total
                                 : pk_body_drop_inlinees(inlinee, totals, is_unwanted, context));
        if (!goes)
            body->inlinees[kept++] = *inlinee;
    }
    body->inlinee_count = kept;
    if (totals == PK_LOWER_TOTALS)
        body->total = pk_saturating_subtract(body->total, dropped);
    return dropped;
}

static bool targets_equal(const struct pk_target *a, const struct pk_target *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (pk_compare_targets(&a[i], &b[i]) != 0 || a[i].count != b[i].count)
            return false;
    return true;
}

bool pk_bodies_equal(const struct pk_body *a, const struct pk_body *b)
{
    if (a->total != b->total || a->checksum != b->checksum || a->attributes != b->attributes ||
        a->line_count != b->line_count || a->target_count != b->target_count ||
        a->vtable_count != b->vtable_count || a->inlinee_count != b->inlinee_count)
        return false;
    for (size_t i = 0; i < a->line_count; i++)
        if (a->lines[i].loc != b->lines[i].loc || a->lines[i].count != b->lines[i].count)
            return false;
    for (size_t i = 0; i < a->inlinee_count; i++)
        if (a->inlinees[i].site != b->inlinees[i].site ||
            a->inlinees[i].name != b->inlinees[i].name ||
            !pk_bodies_equal(&a->inlinees[i], &b->inlinees[i]))
            return false;
    return targets_equal(a->targets, b->targets, a->target_count) &&
           targets_equal(a->vtables, b->vtables, a->vtable_count);
}

PK_INLINE void *find(const void *key, const void *items, size_t count, size_t size,
                     pk_compare_fn *compare)
{
    return count ? bsearch(key, items, count, size, compare) : NULL;
}

struct pk_line *pk_body_find_line(const struct pk_body *body, pk_loc loc)
{
    struct pk_line key = {.loc = loc};
    return find(&key, body->lines, body->line_count, sizeof key, pk_compare_lines);
}

struct pk_target *pk_body_find_target(const struct pk_body *body, pk_loc loc, pk_name name)
{
    struct pk_target key = {.loc = loc, .name = name};
    return find(&key, body->targets, body->target_count, sizeof key, pk_compare_targets);
}

struct pk_body *pk_body_find_inlinee(const struct pk_body *body, pk_loc site, pk_name name)
{
    struct pk_body key = {.site = site, .name = name};
    return find(&key, body->inlinees, body->inlinee_count, sizeof key, pk_compare_inlinees);
}

uint64_t pk_body_line_counts(const struct pk_body *body)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < body->line_count; i++)
        pk_add_to(&sum, body->lines[i].count);
    for (size_t i = 0; i < body->inlinee_count; i++)
        pk_add_to(&sum, pk_body_line_counts(&body->inlinees[i]));
    return sum;
}

uint64_t pk_body_max_count(const struct pk_body *body)
{
    uint64_t max = 0;
    for (size_t i = 0; i < body->line_count; i++)
        max = PK_MAX(max, body->lines[i].count);
    for (size_t i = 0; i < body->inlinee_count; i++) {
        uint64_t inlined = pk_body_max_count(&body->inlinees[i]);
        max = PK_MAX(max, inlined);
    }
    return max;
}

uint64_t pk_body_own_total(const struct pk_body *body)
{
    uint64_t total = body->total;
    for (size_t i = 0; i < body->inlinee_count; i++)
        total = pk_saturating_subtract(total, body->inlinees[i].total);
    return total;
}

uint64_t pk_body_entry_estimate(const struct pk_body *body)
{
    const struct pk_body *inlinees = body->inlinees;
    uint64_t estimate = 0;
    if (body->line_count && (!body->inlinee_count || body->lines[0].loc < inlinees[0].site))
        estimate = body->lines[0].count;
    else
        for (size_t i = 0; i < body->inlinee_count && inlinees[i].site == inlinees[0].site; i++)
            pk_add_to(&estimate, pk_body_entry_estimate(&inlinees[i]));
    return estimate ? estimate : body->total > 0;
}

PK_ORDER(hotter_first, struct pk_target, PK_FALLING(count));

struct pk_targets pk_targets_hottest_first(struct pk_targets targets, pk_target_vector *scratch)
{
    if (targets.count < 2)
        return targets;
    scratch->count = 0;
    for (size_t i = 0; i < targets.count; i++)
        *pk_vector_add(scratch) = targets.items[i];
    pk_sort(scratch->items, scratch->count, sizeof *scratch->items, hotter_first);
    return (struct pk_targets){scratch->items, scratch->count};
}
