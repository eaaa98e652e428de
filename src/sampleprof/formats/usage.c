#include "sampleprof/formats/usage.h"

/* A line or a body weighs 1, so a piece is a few hundred kilobytes of text. */
enum { PIECE_WEIGHT = 8192, FRAME_WEIGHT = 16 };

struct walk {
    const struct pk_profile *profile;
    atomic_uchar *roles;
    atomic_uint features;
    size_t *weights;
};

struct findings {
    unsigned features;
    pk_loc line_bits, site_bits; /* all locations, ORed */
    size_t weight;
};

static void mark(atomic_uchar *roles, pk_name name, unsigned char role)
{
    if (!(atomic_load_explicit(&roles[name], memory_order_relaxed) & role))
        atomic_fetch_or_explicit(&roles[name], role, memory_order_relaxed);
}

static void scan_body(atomic_uchar *roles, const struct pk_body *body, size_t depth,
                      struct findings *found)
{
    pk_body_prefetch(body);
    found->weight += 1 + body->line_count + body->target_count;
    if (PK_UNLIKELY(body->attributes || body->checksum))
        found->features |=
            (body->attributes ? PK_HAS_ATTRIBUTES : 0U) | (depth ? PK_HAS_INLINEE_METADATA : 0U);
    if (PK_UNLIKELY(depth > PK_MAX_DEPTH))
        found->features |= PK_HAS_EXCESS_DEPTH;
    for (size_t i = 0; i < body->line_count; i++)
        found->line_bits |= body->lines[i].loc;
    for (size_t i = 0; i < body->target_count; i++)
        mark(roles, body->targets[i].name, PK_AS_TARGET);
    for (size_t i = 0; i < body->vtable_count; i++) {
        found->features |= PK_HAS_VTABLES;
        mark(roles, body->vtables[i].name, PK_AS_VTABLE);
    }
    for (size_t i = 0; i < body->inlinee_count; i++) {
        found->site_bits |= body->inlinees[i].site;
        mark(roles, body->inlinees[i].name, PK_AS_INLINEE);
        scan_body(roles, &body->inlinees[i], depth + 1, found);
    }
}

static void scan_function(void *context, struct pk_function *function, unsigned worker PK_UNUSED)
{
    struct walk *walk = context;
    struct findings found = {.weight = walk->profile->flags & PK_CONTEXTS ? FRAME_WEIGHT : 0};
    mark(walk->roles, function->body.name, PK_AS_FUNCTION);
    scan_body(walk->roles, &function->body, 0, &found);
    if (pk_loc_offset(found.line_bits) > PK_MAX_LINE_OFFSET)
        found.features |= PK_HAS_WIDE_LINES;
    if (pk_loc_offset(found.site_bits) > PK_MAX_LINE_OFFSET)
        found.features |= PK_HAS_WIDE_SITES;
    if (pk_loc_discriminator(found.line_bits | found.site_bits) > UINT16_MAX)
        found.features |= PK_HAS_WIDE_DISCRIMINATORS;
    if (found.features & ~walk->features)
        walk->features |= found.features;
    walk->weights[function - walk->profile->functions.items] = found.weight;
}

static void mark_callers(const struct pk_profile *profile, atomic_uchar *roles)
{
    const struct pk_frame *frames = profile->contexts.frames.items;
    bool *seen = pk_alloc_zeroed(profile->contexts.frames.count, sizeof *seen);
    for (size_t i = 0; i < profile->functions.count; i++) {
        pk_context caller = frames[profile->functions.items[i].context].parent;
        for (; caller != PK_NONE && !seen[caller]; caller = frames[caller].parent) {
            seen[caller] = true;
            mark(roles, frames[caller].name, PK_AS_CALLER);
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
    pk_profile_each(profile, scan_function, &walk);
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
