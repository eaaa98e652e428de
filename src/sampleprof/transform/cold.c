#include "sampleprof/transform/transform.h"

static pk_context last_frames(struct pk_contexts *contexts, pk_context context, uint64_t depth)
{
    struct pk_frame frame = *pk_context_frame(contexts, context);
    if (frame.parent == PK_NONE || depth <= 1)
        return pk_plain_context(contexts, frame.name);
    return pk_contexts_intern(contexts, last_frames(contexts, frame.parent, depth - 1), frame.site,
                              frame.name);
}

struct pk_cold_result pk_profile_reduce_cold_contexts(struct pk_profile *profile,
                                                      const struct pk_cold_options *options)
{
    struct pk_function *functions = profile->functions.items;
    size_t count = profile->functions.count;
    struct pk_cold_result result = {0};
    for (size_t i = 0; options->merge && i < count; i++) {
        if (functions[i].total < options->threshold) {
            pk_context cut = last_frames(&profile->contexts, functions[i].context, options->depth);
            if (cut != functions[i].context) {
                result.cut++;
                pk_add_to(&result.cut_total, functions[i].total);
            }
            functions[i].context = cut;
            functions[i].attributes = 0;
        }
    }
    if (options->trim) {
        /* A cold context that joins a warm one, or enough cold ones, stays. */
        uint64_t *totals = pk_alloc_zeroed(profile->contexts.frames.count, sizeof *totals);
        bool *keep = pk_alloc(count, sizeof *keep);
        for (size_t i = 0; i < count; i++)
            pk_add_to(&totals[functions[i].context], functions[i].total);
        for (size_t i = 0; i < count; i++)
            keep[i] =
                totals[functions[i].context] >= options->threshold ||
                (options->spares_callees &&
                 pk_context_frame(&profile->contexts, functions[i].context)->parent != PK_NONE);
        pk_profile_keep(profile, keep);
        result.trimmed = count - profile->functions.count;
        free(keep);
        free(totals);
    }
    pk_profile_settle(profile);
    return result;
}
