/* Adding functions and profiles. No body is read: their lists of packed bodies are joined. */
#include "sampleprof/model/profile.h"

void pk_function_add(struct pk_function *into, struct pk_function *from, bool *saturated)
{
    pk_count_add(&into->total, from->total, saturated);
    pk_count_add(&into->head, from->head, saturated);
    into->attributes |= from->attributes;
    into->precedence = PK_MIN(into->precedence, from->precedence);
    while (from->packed) {
        struct pk_packed *packed = from->packed;
        from->packed = packed->next;
        packed->next = into->packed;
        into->packed = packed;
    }
    into->packed_size += from->packed_size;
    from->packed_size = 0;
}

static uint32_t hash_of(const struct pk_function *function)
{
    return (uint32_t)pk_hash_pair(function->context, function->checksum ^ function->file_key);
}

/* The index lasts from one merge to the next, so adding a small input to a large sum is cheap. */
static void update_index(struct pk_profile *profile)
{
    pk_index_reserve(&profile->function_index, profile->functions.count);
    for (size_t i = profile->function_index.count; i < profile->functions.count; i++)
        pk_index_add(&profile->function_index, hash_of(&profile->functions.items[i]), (uint32_t)i);
}

/* Adds FUNCTION to the one in the index that has its key, or else appends it and returns true. */
static bool add_or_append(struct pk_profile *profile, struct pk_function *function)
{
    struct pk_lookup lookup = pk_index_lookup(&profile->function_index, hash_of(function));
    for (uint32_t id; pk_lookup_next(&lookup, &id);) {
        struct pk_function *known = &profile->functions.items[id];
        if (known->context == function->context && known->checksum == function->checksum &&
            known->file_key == function->file_key) {
            pk_function_add(known, function, &profile->saturated);
            return false;
        }
    }
    *pk_vector_add(&profile->functions) = *function;
    return true;
}

bool pk_profile_repeats_context(const struct pk_profile *profile)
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
    if (!pk_profile_repeats_context(profile))
        return;
    pk_function_vector listed = profile->functions;
    profile->functions = (pk_function_vector){0};
    for (size_t i = 0; i < listed.count; i++)
        if (add_or_append(profile, &listed.items[i]))
            update_index(profile);
    pk_vector_fini(&listed);
}

void pk_profile_merge(struct pk_profile *into, struct pk_profile *from)
{
    if (into->functions.count == 0 && pk_names_count(&into->names) == 0) {
        struct pk_profile empty = *into;
        *into = *from;
        *from = empty;
        into->threads = empty.threads;
    }
    into->flags |= from->flags;
    into->saturated |= from->saturated;
    free(pk_names_import(&into->symbols, &from->symbols));
    pk_origins_import(&into->origins, &from->origins);
    if (pk_names_count(&from->names) == 0)
        return;

    pk_name *names = pk_names_import(&into->names, &from->names);
    pk_context *contexts = pk_contexts_import(&into->contexts, &from->contexts, names);
    update_index(into);
    for (size_t i = 0; i < from->functions.count; i++) {
        struct pk_function *function = &from->functions.items[i];
        function->name = names[function->name];
        function->context = contexts[function->context];
        add_or_append(into, function);
    }
    pk_packs_rename(from->packs, names);
    pk_packs_join(&into->packs, &from->packs);
    free(contexts);
    free(names);
}
