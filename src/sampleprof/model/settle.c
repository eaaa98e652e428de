/* Bringing a profile into its one canonical form, which no longer depends on how it was built. */
#include "base/parallel.h"
#include "base/sort.h"
#include "sampleprof/model/profile.h"

static bool same_key(struct pk_sort_key a, struct pk_sort_key b)
{
    return a.major == b.major && a.minor == b.minor;
}

struct deduplication {
    struct pk_profile *profile;
    struct pk_sort_key *keys;
    PK_VECTOR(size_t) groups; /* where in keys each run of equal ones begins */
};

static void sum_group(void *context, size_t group, unsigned worker)
{
    const struct deduplication *deduplication = context;
    struct pk_function *functions = deduplication->profile->functions.items;
    struct pk_store *store = &deduplication->profile->stores[worker];
    size_t first = deduplication->groups.items[group], count = 1;
    const struct pk_sort_key *keys = &deduplication->keys[first];
    while (first + count < deduplication->profile->functions.count &&
           same_key(keys[0], keys[count]))
        count++;
    /* In pairs, as pk_bodies_sum does. */
    for (size_t step = 1; step < count; step *= 2) {
        for (size_t i = 0; i + step < count; i += 2 * step) {
            struct pk_function *into = &functions[keys[i].index];
            struct pk_function *from = &functions[keys[i + step].index];
            pk_count_add(&into->head, from->head, &store->saturated);
            pk_body_absorb(&into->body, &from->body, store);
            pk_packed_join(&into->packed, from->packed);
        }
    }
}

static bool has_repeated_context(const struct pk_profile *profile)
{
    bool *seen = pk_alloc_zeroed(profile->contexts.frames.count, sizeof *seen), repeated = false;
    for (size_t i = 0; i < profile->functions.count && !repeated; i++) {
        repeated = seen[profile->functions.items[i].context];
        seen[profile->functions.items[i].context] = true;
    }
    free(seen);
    return repeated;
}

void pk_profile_deduplicate(struct pk_profile *profile)
{
    pk_index_fini(&profile->function_index);
    if (!has_repeated_context(profile))
        return;
    size_t count = profile->functions.count;
    struct pk_sort_key *keys = pk_alloc(count, sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        const struct pk_function *function = &profile->functions.items[i];
        keys[i] = (struct pk_sort_key){function->body.checksum, function->context, (uint32_t)i};
    }
    pk_sort_keys(keys, count);

    struct deduplication deduplication = {.profile = profile, .keys = keys};
    bool *keep = pk_alloc(count, sizeof *keep);
    for (size_t i = 0; i < count; i++) {
        keep[keys[i].index] = i == 0 || !same_key(keys[i - 1], keys[i]);
        if (keep[keys[i].index] && i + 1 < count && same_key(keys[i], keys[i + 1]))
            *pk_vector_add(&deduplication.groups) = i;
    }
    pk_parallel_each(profile->threads, deduplication.groups.count, sum_group, &deduplication);
    pk_profile_keep(profile, keep);
    pk_vector_fini(&deduplication.groups);
    free(keep);
    free(keys);
}

/* Takes over MAP. */
static void renumber_contexts(struct pk_profile *profile, pk_context *map)
{
    for (size_t i = 0; i < profile->functions.count; i++)
        profile->functions.items[i].context = map[profile->functions.items[i].context];
    free(map);
}

struct renaming {
    struct pk_profile *profile;
    const pk_name *map;
};

static void rename_function(void *context, struct pk_function *function, unsigned worker)
{
    const struct renaming *renaming = context;
    pk_body_rename(&function->body, renaming->map, &renaming->profile->stores[worker]);
}

static void rename_bodies(struct pk_profile *profile, const pk_name *map)
{
    pk_profile_each_packed(profile, rename_function, &(struct renaming){profile, map});
    pk_packs_rename(profile->packs, map);
}

void pk_profile_rename(struct pk_profile *profile, const pk_name *map)
{
    rename_bodies(profile, map);
    struct pk_contexts old = profile->contexts;
    profile->contexts = (struct pk_contexts){0};
    renumber_contexts(profile, pk_contexts_import(&profile->contexts, &old, map));
    pk_contexts_fini(&old);
    pk_profile_deduplicate(profile);
}

void pk_profile_sort(struct pk_profile *profile)
{
    size_t count = profile->functions.count;
    struct pk_function *functions = profile->functions.items;
    struct pk_sort_key *keys = pk_alloc(count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = (struct pk_sort_key){~functions[i].body.total, functions[i].context, (uint32_t)i};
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
    pk_index_fini(&profile->function_index);
}

/* For a MAP under which no two names coincide, and so no two contexts either. */
static void permute_names(struct pk_profile *profile, const pk_name *map)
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
            permute_names(profile, map);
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
