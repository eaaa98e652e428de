#include "sampleprof/model/usage.h"

/* A line or a body weighs 1, so a piece is a few hundred kilobytes of text. */
enum { PIECE_WEIGHT = 8192, FRAME_WEIGHT = 16, RECORD_BYTES_PER_WEIGHT = 6 };

struct walk {
    const struct pk_profile *profile;
    atomic_uchar *roles;
    atomic_uint features;
    size_t *weights;
};

/* Returns the weight. */
static size_t scan_body(atomic_uchar *roles, const struct pk_body *body, size_t depth,
                        struct pk_findings *found)
{
    pk_body_prefetch(body);
    size_t weight = 1 + (size_t)body->line_count + body->target_count;
    if (PK_UNLIKELY(body->attributes || body->checksum))
        found->features |= (body->attributes ? PK_HAS_ATTRIBUTES : 0U) |
                           (depth ? PK_HAS_INLINEE_METADATA : 0U) |
                           (body->checksum ? PK_HAS_CHECKSUMS : 0U) |
                           (body->attributes & PK_SHOULD_INLINE ? PK_HAS_INLINING_MARKS : 0U);
    if (PK_UNLIKELY(depth > PK_MAX_DEPTH))
        found->features |= PK_HAS_EXCESS_DEPTH;
    for (size_t i = 0; i < body->line_count; i++)
        found->line_bits |= body->lines[i].loc;
    for (size_t i = 0; i < body->target_count; i++)
        pk_mark_role(&roles[body->targets[i].name], PK_AS_TARGET);
    for (size_t i = 0; i < body->vtable_count; i++) {
        found->features |= PK_HAS_VTABLES;
        pk_mark_role(&roles[body->vtables[i].name], PK_AS_VTABLE);
    }
    for (size_t i = 0; i < body->inlinee_count; i++) {
        found->site_bits |= body->inlinees[i].site;
        pk_mark_role(&roles[body->inlinees[i].name], PK_AS_INLINEE);
        weight += scan_body(roles, &body->inlinees[i], depth + 1, found);
    }
    return weight;
}

static void scan_function(void *context, struct pk_function *function, unsigned worker PK_UNUSED)
{
    struct walk *walk = context;
    struct pk_findings found = {0};
    pk_mark_role(&walk->roles[function->body.name], PK_AS_FUNCTION);
    size_t weight = scan_body(walk->roles, &function->body, 0, &found);
    for (const struct pk_packed *packed = function->packed; packed; packed = packed->next)
        weight += packed->size / RECORD_BYTES_PER_WEIGHT;
    pk_mark_features(&walk->features, &found);
    walk->weights[function - walk->profile->functions.items] =
        weight + (walk->profile->flags & PK_CONTEXTS ? FRAME_WEIGHT : 0);
}

static void mark_callers(const struct pk_profile *profile, atomic_uchar *roles)
{
    const struct pk_frame *frames = profile->contexts.frames.items;
    bool *seen = pk_alloc_zeroed(profile->contexts.frames.count, sizeof *seen);
    for (size_t i = 0; i < profile->functions.count; i++) {
        pk_context caller = frames[profile->functions.items[i].context].parent;
        for (; caller != PK_NONE && !seen[caller]; caller = frames[caller].parent) {
            seen[caller] = true;
            pk_mark_role(&roles[frames[caller].name], PK_AS_CALLER);
        }
    }
    free(seen);
}

struct pk_profile_usage pk_profile_usage_of(const struct pk_profile *profile)
{
    size_t count = profile->functions.count;
    struct walk walk = {.profile = profile};
    walk.roles = pk_alloc_zeroed(pk_names_count(&profile->names), sizeof *walk.roles);
    walk.weights = pk_alloc(count, sizeof *walk.weights);
    pk_profile_each_packed(profile, scan_function, &walk);
    walk.features |= pk_packs_mark_roles(profile->packs, walk.roles);
    mark_callers(profile, walk.roles);

    struct pk_profile_usage usage = {.roles = walk.roles, .features = walk.features};
    for (size_t name = 0; name < profile->names.hash_count; name++)
        if (walk.roles[name])
            usage.features |= PK_HAS_HASHES;
    *pk_vector_add(&usage.pieces) = 0;
    for (size_t i = 0, weight = 0; i < count; i++) {
        weight += walk.weights[i];
        if (weight >= PIECE_WEIGHT || i + 1 == count) {
            *pk_vector_add(&usage.pieces) = i + 1;
            weight = 0;
        }
    }
    free(walk.weights);
    return usage;
}

void pk_profile_usage_fini(struct pk_profile_usage *usage)
{
    free(usage->roles);
    pk_vector_fini(&usage->pieces);
}

struct pk_name_table pk_name_table_of(const struct pk_profile *profile,
                                      const struct pk_profile_usage *usage, unsigned roles)
{
    size_t count = pk_names_count(&profile->names);
    struct pk_name_table table = {.index_of = pk_alloc(count, sizeof *table.index_of)};
    for (pk_name name = 0; name < count; name++) {
        table.index_of[name] = (uint32_t)table.names.count;
        if (usage->roles[name] & roles)
            *pk_vector_add(&table.names) = name;
    }
    return table;
}

void pk_name_table_fini(struct pk_name_table *table)
{
    pk_vector_fini(&table->names);
    free(table->index_of);
}
