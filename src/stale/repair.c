/* Moves a profile's locations, names and checksums to where matching found them. */
#include "sampleprof/model/visit.h"
#include "stale/staleness.h"

struct mover {
    const struct pk_matching *matching;
    const struct pk_flat_function *flat;
};

static bool move(const struct mover *mover, pk_loc *loc)
{
    *loc = pk_flat_move(mover->matching, mover->flat, *loc);
    return *loc != PK_DROPPED_LOC;
}

static void move_targets(const struct mover *mover, struct pk_target *targets, uint32_t *count)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < *count; i++)
        if (move(mover, &targets[i].loc))
            targets[kept++] = targets[i];
    *count = kept;
}

/* Returns the samples that it dropped, which every total above it loses too. */
static uint64_t repair_body(const struct pk_matching *matching, struct pk_body *body,
                            uint64_t budget, struct pk_store *store)
{
    struct mover mover = {matching, pk_flat_function_of(matching, body->name, body->checksum)};
    uint64_t dropped = 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < body->inlinee_count; i++) {
        struct pk_body inlinee = body->inlinees[i];
        uint64_t samples = pk_take_samples(&budget, inlinee.total);
        if (move(&mover, &inlinee.site)) {
            dropped += repair_body(matching, &inlinee, samples, store);
            body->inlinees[kept++] = inlinee;
        } else {
            dropped += samples;
        }
    }
    body->inlinee_count = kept;

    kept = 0;
    for (uint32_t i = 0; i < body->line_count; i++) {
        uint64_t samples = pk_take_samples(&budget, body->lines[i].count);
        if (move(&mover, &body->lines[i].loc))
            body->lines[kept++] = body->lines[i];
        else
            dropped += samples;
    }
    body->line_count = kept;
    move_targets(&mover, body->targets, &body->target_count);
    move_targets(&mover, body->vtables, &body->vtable_count);

    if (mover.flat->verdict == PK_FUNCTION_RENEWED)
        body->checksum = pk_counterpart(matching, body->name)->checksum;
    body->total -= dropped;
    pk_body_seal(body, store);
    return dropped;
}

static void repair_function(void *matching, struct pk_visit *visit)
{
    repair_body(matching, pk_edited_body(visit), visit->function->total, &visit->unpacker.store);
}

/* A context that passes through a dropped call keeps its samples, and starts after that call. */
static void repair_contexts(struct pk_profile *profile, const struct pk_matching *matching)
{
    struct pk_contexts repaired = {0};
    pk_context *map = pk_alloc(profile->contexts.frames.count, sizeof *map);
    for (pk_context context = 0; context < profile->contexts.frames.count; context++) {
        struct pk_frame frame = *pk_context_frame(&profile->contexts, context);
        struct mover mover = {matching, NULL};
        if (frame.parent != PK_NONE)
            mover.flat = pk_caller_of(matching, &frame);
        map[context] =
            mover.flat && move(&mover, &frame.site)
                ? pk_contexts_intern(&repaired, map[frame.parent], frame.site, frame.name)
                : pk_plain_context(&repaired, frame.name);
    }
    for (size_t i = 0; i < profile->functions.count; i++)
        profile->functions.items[i].context = map[profile->functions.items[i].context];
    pk_contexts_fini(&profile->contexts);
    profile->contexts = repaired;
    free(map);
}

/* A name that was a hash stays one. */
static void repair_names(struct pk_profile *profile, const struct pk_matching *matching)
{
    const struct pk_names *new_names = &matching->build->names;
    size_t count = pk_names_count(&profile->names);
    pk_name *map = pk_identity_map(count);
    for (pk_name name = 0; name < count; name++) {
        struct pk_name_match name_match = matching->name_matches[name];
        if (!name_match.renamed)
            continue;
        if (pk_name_is_hash(&profile->names, name))
            map[name] =
                pk_names_intern_hash(&profile->names, pk_name_md5(new_names, name_match.function));
        else
            map[name] =
                pk_names_intern(&profile->names, pk_name_text(new_names, name_match.function));
    }
    /* Nothing uses the new names yet, so MAP need not cover them. */
    pk_profile_rename(profile, map);
    free(map);
}

void pk_profile_repair(struct pk_profile *profile, const struct pk_matching *matching)
{
    pk_profile_apply(profile, repair_function, (void *)matching);
    repair_contexts(profile, matching);
    repair_names(profile, matching);
    pk_profile_settle(profile);
}
