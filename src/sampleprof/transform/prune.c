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
    uint64_t lines = 0;
    struct pk_targets rest = {body->targets, body->target_count};
    for (body->target_count = 0; rest.count;) {
        struct pk_targets calls = pk_targets_take(&rest, rest.items->loc);
        if (calls.count == 1)
            body->targets[body->target_count++] = calls.items[0];
        else
            lines++;
    }
    for (size_t i = 0; i < body->inlinee_count; i++)
        lines += drop_indirect(&body->inlinees[i]);
    return lines;
}

static void drop_indirect_in(void *lines, struct pk_function *function, unsigned worker PK_UNUSED)
{
    *(_Atomic uint64_t *)lines += drop_indirect(&function->body);
}

uint64_t pk_profile_drop_indirect_targets(struct pk_profile *profile)
{
    _Atomic uint64_t lines = 0;
    pk_profile_each(profile, drop_indirect_in, (void *)&lines);
    return lines;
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
