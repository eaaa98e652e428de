/* The small transforms that take something away. */
#include <stdatomic.h>

#include "sampleprof/transform/transform.h"

/* A flow-sensitive discriminator has a base field, and one field for each pass. */
enum { FS_BASE_BITS = 8, FS_PASS_BITS = 6 };

struct masking {
    struct pk_store *stores;
    uint32_t mask;
};

static void mask_function(void *context, struct pk_function *function, unsigned worker)
{
    const struct masking *masking = context;
    pk_body_mask_discriminators(&function->body, masking->mask, &masking->stores[worker]);
}

void pk_profile_mask_discriminators(struct pk_profile *profile, unsigned passes)
{
    uint32_t mask = (uint32_t)((UINT64_C(1) << (FS_BASE_BITS + passes * FS_PASS_BITS)) - 1);
    pk_profile_unpack(profile);
    pk_profile_each(profile, mask_function, &(struct masking){profile->stores, mask});
}

void pk_profile_keep_hottest(struct pk_profile *profile, uint64_t limit)
{
    const struct pk_function *functions = profile->functions.items;
    if (profile->functions.count <= limit)
        return;
    size_t count = (size_t)limit;
    while (count && functions[count - 1].body.total == functions[limit].body.total)
        count--;
    pk_profile_truncate(profile, count);
}

static uint64_t drop_indirect(struct pk_body *body)
{
    uint64_t dropped = 0;
    struct pk_targets rest = {body->targets, body->target_count};
    for (body->target_count = 0; rest.count;) {
        struct pk_targets calls = pk_targets_take(&rest, rest.items->loc);
        if (calls.count == 1)
            body->targets[body->target_count++] = calls.items[0];
        else
            dropped += calls.count;
    }
    for (size_t i = 0; i < body->inlinee_count; i++)
        dropped += drop_indirect(&body->inlinees[i]);
    return dropped;
}

static void drop_indirect_in(void *dropped, struct pk_function *function, unsigned worker PK_UNUSED)
{
    *(_Atomic uint64_t *)dropped += drop_indirect(&function->body);
}

uint64_t pk_profile_drop_indirect_targets(struct pk_profile *profile)
{
    _Atomic uint64_t dropped = 0;
    pk_profile_each(profile, drop_indirect_in, (void *)&dropped);
    return dropped;
}

static uint64_t drop_vtables(struct pk_body *body)
{
    uint64_t dropped = body->vtable_count;
    body->vtable_count = 0;
    for (size_t i = 0; i < body->inlinee_count; i++)
        dropped += drop_vtables(&body->inlinees[i]);
    return dropped;
}

uint64_t pk_profile_drop_vtables(struct pk_profile *profile)
{
    pk_profile_unpack(profile);
    uint64_t dropped = 0;
    for (size_t i = 0; i < profile->functions.count; i++)
        dropped += drop_vtables(&profile->functions.items[i].body);
    return dropped;
}

static bool any_target_counts(const struct pk_target *targets, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (targets[i].count)
            return true;
    return false;
}

/* BODY has lost its own empty inlinees already. */
static bool is_empty(const struct pk_body *body)
{
    return !body->total && !body->inlinee_count && !pk_body_max_count(body) &&
           !any_target_counts(body->targets, body->target_count) &&
           !any_target_counts(body->vtables, body->vtable_count);
}

static uint64_t drop_empty(struct pk_body *body)
{
    uint64_t dropped = 0;
    uint32_t kept = 0;
    for (size_t i = 0; i < body->inlinee_count; i++) {
        dropped += drop_empty(&body->inlinees[i]);
        if (is_empty(&body->inlinees[i]))
            dropped++;
        else
            body->inlinees[kept++] = body->inlinees[i];
    }
    body->inlinee_count = kept;
    return dropped;
}

static void drop_empty_in(void *dropped, struct pk_function *function, unsigned worker PK_UNUSED)
{
    *(_Atomic uint64_t *)dropped += drop_empty(&function->body);
}

uint64_t pk_profile_drop_empty_inlinees(struct pk_profile *profile)
{
    _Atomic uint64_t dropped = 0;
    pk_profile_each(profile, drop_empty_in, (void *)&dropped);
    return dropped;
}

/* The totals of their callers stay as they are. */
static uint64_t drop_inlinees_named(struct pk_body *body, const bool *is_unwanted)
{
    uint64_t dropped = 0;
    uint32_t kept = 0;
    for (size_t i = 0; i < body->inlinee_count; i++) {
        struct pk_body *inlinee = &body->inlinees[i];
        dropped = pk_saturating_add(dropped, is_unwanted[inlinee->name]
                                                 ? inlinee->total
                                                 : drop_inlinees_named(inlinee, is_unwanted));
        if (!is_unwanted[inlinee->name])
            body->inlinees[kept++] = *inlinee;
    }
    body->inlinee_count = kept;
    return dropped;
}

uint64_t pk_profile_drop_by_prefixes(struct pk_profile *profile, const char *const *prefixes,
                                     size_t count)
{
    bool *is_unwanted = pk_alloc_zeroed(pk_names_count(&profile->names), sizeof *is_unwanted);
    for (pk_name name = 0; name < pk_names_count(&profile->names); name++)
        for (size_t i = 0; i < count; i++)
            is_unwanted[name] |=
                pk_text_starts_with(pk_name_text(&profile->names, name), prefixes[i]);
    bool *keep = pk_alloc(profile->functions.count, sizeof *keep);
    uint64_t dropped = 0;
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct pk_body *body = &profile->functions.items[i].body;
        keep[i] = !is_unwanted[body->name];
        dropped = pk_saturating_add(dropped,
                                    keep[i] ? drop_inlinees_named(body, is_unwanted) : body->total);
    }
    pk_profile_keep(profile, keep);
    free(keep);
    free(is_unwanted);
    return dropped;
}

void pk_profile_keep_shard(struct pk_profile *profile, struct pk_shard shard)
{
    if (profile->flags & PK_CONTEXTS)
        pk_names_compute_md5(&profile->names, profile->threads);
    bool *keep = pk_alloc(profile->functions.count, sizeof *keep);
    for (size_t i = 0; i < profile->functions.count; i++)
        keep[i] = pk_shard_has(shard, &profile->names, profile->functions.items[i].body.name);
    pk_profile_keep(profile, keep);
    free(keep);
}
