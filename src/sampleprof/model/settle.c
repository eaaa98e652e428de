/* Bringing a profile into its one canonical form, which no longer depends on how it was built. */
#include "base/sort.h"
#include "sampleprof/model/profile.h"

/* Takes over MAP, which may be NULL. */
static void renumber_contexts(struct pk_profile *profile, pk_context *map)
{
    for (size_t i = 0; map && i < profile->functions.count; i++)
        profile->functions.items[i].context = map[profile->functions.items[i].context];
    free(map);
}

static void rename_bodies(struct pk_profile *profile, const pk_name *map)
{
    for (size_t i = 0; i < profile->functions.count; i++)
        profile->functions.items[i].name = map[profile->functions.items[i].name];
    pk_packs_rename(profile->packs, map);
}

void pk_profile_rename(struct pk_profile *profile, const pk_name *map)
{
    rename_bodies(profile, map);
    for (struct pk_pack *pack = profile->packs; pack; pack = pack->next)
        pack->has_no_rivals = false; /* since two names may now be one */
    struct pk_contexts old = profile->contexts;
    profile->contexts = (struct pk_contexts){0};
    renumber_contexts(profile, pk_contexts_import(&profile->contexts, &old, map));
    pk_contexts_fini(&old);
    pk_profile_deduplicate(profile);
}

PK_ORDER(hotter_first, struct pk_function, PK_THEN(PK_FALLING(total), PK_RISING(context)));

void pk_profile_sort(struct pk_profile *profile)
{
    pk_index_fini(&profile->function_index);
    size_t count = profile->functions.count, sorted = 1;
    struct pk_function *functions = profile->functions.items;
    while (sorted < count && hotter_first(&functions[sorted - 1], &functions[sorted]) <= 0)
        sorted++;
    if (sorted >= count)
        return;
    struct pk_sort_key *keys = pk_alloc(count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = (struct pk_sort_key){~functions[i].total, functions[i].context, (uint32_t)i};
    pk_sort_keys(keys, count);

    /* Permutes in place, a cycle at a time. */
    for (uint32_t start = 0; start < count; start++) {
        struct pk_function held = functions[start];
        for (uint32_t hole = start, source; (source = keys[hole].index) != hole; hole = source) {
            functions[hole] = source == start ? held : functions[source];
            keys[hole].index = hole;
        }
    }
    free(keys);
}

void pk_profile_permute_names(struct pk_profile *profile, const pk_name *map)
{
    rename_bodies(profile, map);
    for (size_t i = 0; i < profile->contexts.frames.count; i++)
        profile->contexts.frames.items[i].name = map[profile->contexts.frames.items[i].name];
    pk_index_fini(&profile->contexts.index);
}

void pk_profile_sort_names(struct pk_profile *profile)
{
    size_t name_count = pk_names_count(&profile->names);
    pk_name *map = pk_names_sort(&profile->names, profile->threads);
    if (pk_names_count(&profile->names) < name_count) {
        pk_profile_rename(profile, map);
    } else {
        if (map)
            pk_profile_permute_names(profile, map);
        pk_profile_deduplicate(profile);
    }
    free(map);
}

void pk_profile_settle(struct pk_profile *profile)
{
    pk_profile_sort_names(profile);
    renumber_contexts(profile, pk_contexts_sort(&profile->contexts));
    pk_profile_sort(profile);
    free(pk_names_sort(&profile->symbols, profile->threads));
}
