/*
 * A linker that folds identical code gives many functions one address, and a profile then credits
 * each with all of its samples. The copies differ only in their headers.
 */
#include "base/sort.h"
#include "sampleprof/transform/transform.h"

static void put_targets(struct pk_buffer *out, const struct pk_target *targets, size_t count)
{
    pk_put_uleb(out, count);
    for (size_t i = 0; i < count; i++) {
        pk_put_u64(out, targets[i].loc);
        pk_put_uleb(out, targets[i].name);
        pk_put_uleb(out, targets[i].count);
    }
}

/* Equal bodies, and no others, give equal bytes. */
static void put_contents(struct pk_buffer *out, const struct pk_body *body)
{
    pk_put_uleb(out, body->line_count);
    pk_put_bytes(out, body->lines, body->line_count * sizeof *body->lines);
    put_targets(out, body->targets, body->target_count);
    put_targets(out, body->vtables, body->vtable_count);
    pk_put_uleb(out, body->inlinee_count);
    for (size_t i = 0; i < body->inlinee_count; i++) {
        pk_put_u64(out, body->inlinees[i].site);
        pk_put_uleb(out, body->inlinees[i].name);
        pk_put_uleb(out, body->inlinees[i].total);
        put_contents(out, &body->inlinees[i]);
    }
}

void pk_profile_drop_icf_copies(struct pk_profile *profile, uint64_t copies)
{
    const struct pk_function *functions = profile->functions.items;
    size_t count = 0;
    struct pk_names bodies = {0};
    struct pk_buffer contents = {0};
    struct pk_sort_key *keys = pk_alloc(profile->functions.count, sizeof *keys);
    bool *keep = pk_alloc(profile->functions.count, sizeof *keep);
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct pk_body *body = &functions[i].body;
        keep[i] = true;
        if (body->line_count == 0 && body->inlinee_count == 0)
            continue;
        contents.size = 0;
        put_contents(&contents, body);
        keys[count++] = (struct pk_sort_key){
            pk_names_intern_verbatim(&bodies, pk_buffer_text(&contents)), body->name, (uint32_t)i};
    }
    pk_sort_keys(keys, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint64_t names = 1; /* the contexts of one function are no copies */
        while (++end < count && keys[end].major == keys[first].major)
            names += keys[end].minor != keys[end - 1].minor;
        for (size_t i = first; i < end; i++)
            keep[keys[i].index] = names < copies;
    }
    pk_profile_keep(profile, keep);
    free(keep);
    free(keys);
    pk_buffer_fini(&contents);
    pk_names_fini(&bodies);
}
