/* The small transforms that take something away. */
#include <stdatomic.h>

#include "sampleprof/transform/transform.h"

/* A flow-sensitive discriminator has a base field, and one field for each pass. */
enum { FS_BASE_BITS = 8, FS_PASS_BITS = 6 };

static void mask_function(void *mask, struct pk_visit *visit)
{
    pk_body_mask_discriminators(pk_edited_body(visit), *(const uint32_t *)mask,
                                &visit->unpacker.store);
}

void pk_profile_mask_discriminators(struct pk_profile *profile, unsigned passes)
{
    uint32_t mask = (uint32_t)((UINT64_C(1) << (FS_BASE_BITS + passes * FS_PASS_BITS)) - 1);
    pk_profile_apply(profile, mask_function, &mask);
}

void pk_profile_keep_hottest(struct pk_profile *profile, uint64_t limit)
{
    const struct pk_function *functions = profile->functions.items;
    if (profile->functions.count <= limit)
        return;
    size_t count = (size_t)limit;
    while (count && functions[count - 1].total == functions[limit].total)
        count--;
    pk_profile_truncate(profile, count);
}

/* DROP adds to a uint64_t how many items it removes from one body. */
static void drop_everywhere(_Atomic uint64_t *dropped, struct pk_visit *visit, pk_body_fn *drop)
{
    uint64_t count = 0;
    pk_body_walk(pk_edited_body(visit), PK_WITH_DUPLICATES, drop, &count);
    *dropped += count;
}

static void drop_indirect_targets(void *count, struct pk_body *body)
{
    struct pk_targets rest = {body->targets, body->target_count};
    for (body->target_count = 0; rest.count;) {
        struct pk_targets calls = pk_targets_take(&rest, rest.items->loc);
        if (calls.count == 1)
            body->targets[body->target_count++] = calls.items[0];
        else
            *(uint64_t *)count += calls.count;
    }
}

void pk_drop_indirect_targets(void *dropped, struct pk_visit *visit)
{
    drop_everywhere(dropped, visit, drop_indirect_targets);
}

static void drop_vtables(void *count, struct pk_body *body)
{
    *(uint64_t *)count += body->vtable_count;
    body->vtable_count = 0;
}

void pk_drop_vtables(void *dropped, struct pk_visit *visit)
{
    drop_everywhere(dropped, visit, drop_vtables);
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

/* From the leaves up, since an inlinee may become empty. */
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

void pk_drop_empty_inlinees(void *dropped, struct pk_visit *visit)
{
    *(_Atomic uint64_t *)dropped += drop_empty(pk_edited_body(visit));
}

struct banning {
    const bool *is_banned;    /* by name */
    _Atomic uint64_t dropped; /* the totals of the inlinees */
};

static bool is_banned(void *context, struct pk_body *inlinee, struct pk_body *end PK_UNUSED)
{
    return ((const struct banning *)context)->is_banned[inlinee->name];
}

static void drop_banned(void *context, struct pk_visit *visit)
{
    struct banning *banning = context;
    banning->dropped +=
        pk_body_drop_inlinees(pk_edited_body(visit), PK_KEEP_TOTALS, is_banned, banning);
}

uint64_t pk_profile_drop_by_prefixes(struct pk_profile *profile, const char *const *prefixes,
                                     size_t count)
{
    bool *banned = pk_alloc_zeroed(pk_names_count(&profile->names), sizeof *banned), any = false;
    for (pk_name name = 0; name < pk_names_count(&profile->names); name++) {
        for (size_t i = 0; i < count; i++)
            banned[name] |= pk_text_starts_with(pk_name_text(&profile->names, name), prefixes[i]);
        any |= banned[name];
    }
    bool *keep = pk_alloc(profile->functions.count, sizeof *keep);
    uint64_t dropped = 0;
    for (size_t i = 0; i < profile->functions.count; i++) {
        keep[i] = !banned[profile->functions.items[i].name];
        pk_add_to(&dropped, keep[i] ? 0 : profile->functions.items[i].total);
    }
    pk_profile_keep(profile, keep);
    struct banning banning = {banned, 0};
    if (any)
        pk_profile_apply(profile, drop_banned, &banning);
    free(keep);
    free(banned);
    return pk_saturating_add(dropped, banning.dropped);
}

void pk_profile_keep_shard(struct pk_profile *profile, struct pk_shard shard)
{
    if (profile->flags & PK_CONTEXTS)
        pk_names_compute_md5(&profile->names, profile->threads);
    bool *keep = pk_alloc(profile->functions.count, sizeof *keep);
    for (size_t i = 0; i < profile->functions.count; i++)
        keep[i] =
            pk_name_md5(&profile->names, profile->functions.items[i].name) % shard.count + 1 ==
            shard.number;
    pk_profile_keep(profile, keep);
    free(keep);
}
