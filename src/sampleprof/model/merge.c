/*
 * Adding one profile to another. Names, contexts and functions are looked up on one thread; then
 * each function has one place to go, so the bodies are added in parallel without locks.
 */
#include "sampleprof/model/profile.h"

static uint32_t hash_of(pk_context context, uint64_t checksum)
{
    return (uint32_t)pk_hash_pair(context, checksum);
}

static uint32_t find_function(const struct pk_profile *profile, pk_context context,
                              uint64_t checksum)
{
    const struct pk_function *functions = profile->functions.items;
    struct pk_lookup lookup = pk_index_lookup(&profile->function_index, hash_of(context, checksum));
    for (uint32_t id; pk_lookup_next(&lookup, &id);)
        if (functions[id].context == context && functions[id].body.checksum == checksum)
            return id;
    return PK_NONE;
}

/* The index lasts from one merge to the next, so adding a small input to a large sum is cheap. */
static void update_index(struct pk_profile *profile)
{
    pk_index_reserve(&profile->function_index, profile->functions.count);
    for (size_t i = profile->function_index.count; i < profile->functions.count; i++) {
        const struct pk_function *function = &profile->functions.items[i];
        pk_index_add(&profile->function_index, hash_of(function->context, function->body.checksum),
                     (uint32_t)i);
    }
}

struct merging {
    struct pk_profile *into, *from;
    pk_name *name_map;
    uint32_t *places; /* in INTO, of each function of FROM */
    size_t old_count; /* places from here on are new */
};

static void merge_function(void *context, struct pk_function *from, unsigned worker)
{
    const struct merging *merging = context;
    struct pk_store *store = &merging->into->stores[worker];
    uint32_t place = merging->places[from - merging->from->functions.items];
    struct pk_function *into = &merging->into->functions.items[place];
    pk_body_rename(&from->body, merging->name_map, store);
    pk_count_add(&into->head, from->head, &store->saturated);
    pk_packed_join(&into->packed, from->packed);
    if (place >= merging->old_count)
        into->body = pk_body_copy(&from->body, store);
    else
        pk_body_add(&into->body, &from->body, store);
}

void pk_profile_merge(struct pk_profile *into, struct pk_profile *from)
{
    pk_profile_set_threads(from, into->threads);
    if (into->functions.count == 0 && pk_names_count(&into->names) == 0) {
        struct pk_profile empty = *into;
        *into = *from;
        *from = empty;
    }
    into->flags |= from->flags;
    into->stores[0].saturated |= pk_profile_saturated(from);
    free(pk_names_import(&into->symbols, &from->symbols));
    pk_origins_import(&into->origins, &from->origins);
    if (pk_names_count(&from->names) == 0)
        return;

    struct merging merging = {.into = into, .from = from, .old_count = into->functions.count};
    merging.name_map = pk_names_import(&into->names, &from->names);
    merging.places = pk_alloc(from->functions.count, sizeof *merging.places);
    pk_context *context_map =
        pk_contexts_import(&into->contexts, &from->contexts, merging.name_map);
    update_index(into);
    for (size_t i = 0; i < from->functions.count; i++) {
        const struct pk_function *function = &from->functions.items[i];
        pk_context context = context_map[function->context];
        merging.places[i] = find_function(into, context, function->body.checksum);
        if (merging.places[i] == PK_NONE) {
            merging.places[i] = (uint32_t)into->functions.count;
            pk_profile_add(into, context, 0, &function->body);
        }
    }
    pk_profile_each_packed(from, merge_function, &merging);
    pk_packs_rename(from->packs, merging.name_map);
    pk_packs_join(&into->packs, &from->packs);
    free(context_map);
    free(merging.places);
    free(merging.name_map);
}
