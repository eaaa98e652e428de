#include "sampleprof/model/forest.h"

#include "sampleprof/model/visit.h"

struct planting {
    struct pk_tree *trees;
    struct pk_unpacker *unpackers; /* by worker; they keep their trees */
};

static void plant(void *context, struct pk_visit *visit)
{
    const struct planting *planting = context;
    const struct pk_function *function = visit->function;
    struct pk_unpacker *unpacker = &planting->unpackers[visit->worker];
    /* A sum leaves its addends behind, so that is made in scratch memory. */
    bool is_sum = pk_function_is_sum(function);
    planting->trees[visit->index] =
        (struct pk_tree){is_sum ? pk_body_copy(pk_visited_body(visit), &unpacker->store)
                                : pk_unpack_another(unpacker, function),
                         function->head, function->context};
}

struct pk_forest pk_forest_of(const struct pk_profile *profile)
{
    struct pk_forest forest = {0};
    pk_vector_reserve(&forest.trees, profile->functions.count);
    forest.trees.count = profile->functions.count;
    struct planting planting = {forest.trees.items,
                                pk_alloc_zeroed(profile->threads, sizeof *planting.unpackers)};
    forest.store.saturated = pk_profile_visit(profile, plant, &planting);
    for (unsigned i = 0; i < profile->threads; i++) {
        pk_forest_adopt(&forest, &planting.unpackers[i].store);
        pk_unpacker_fini(&planting.unpackers[i]);
    }
    free(planting.unpackers);
    return forest;
}

void pk_forest_fini(struct pk_forest *forest)
{
    pk_vector_fini(&forest->trees);
    pk_arena_fini(&forest->store.arena);
}

void pk_forest_adopt(struct pk_forest *forest, struct pk_store *store)
{
    forest->store.saturated |= store->saturated;
    pk_arena_adopt(&forest->store.arena, &store->arena);
}

struct taking {
    struct pk_tree *trees;
    size_t first; /* the index of the function that gets the first */
};

static void take_tree(void *context, struct pk_visit *visit)
{
    const struct taking *taking = context;
    if (visit->index < taking->first)
        return;
    visit->body = &taking->trees[visit->index - taking->first].body;
    visit->is_edited = true;
}

void pk_profile_add_forest(struct pk_profile *profile, struct pk_forest *forest, const bool *keep)
{
    struct pk_tree *trees = forest->trees.items;
    size_t first = profile->functions.count;
    pk_vector_reserve(&profile->functions, forest->trees.count);
    for (size_t i = 0; i < forest->trees.count; i++) {
        if (keep && !keep[i])
            continue;
        trees[profile->functions.count - first] = trees[i];
        *pk_vector_add(&profile->functions) =
            (struct pk_function){trees[i].context, trees[i].body.name, .head = trees[i].head};
    }
    pk_profile_apply(profile, take_tree, &(struct taking){trees, first});
    profile->saturated |= forest->store.saturated;
    pk_forest_fini(forest);
}

void pk_profile_take_forest(struct pk_profile *profile, struct pk_forest *forest, const bool *keep)
{
    pk_profile_truncate(profile, 0);
    pk_packs_free(&profile->packs);
    pk_profile_add_forest(profile, forest, keep);
}
