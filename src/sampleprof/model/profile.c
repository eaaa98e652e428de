#include "sampleprof/model/profile.h"

void pk_list_flags(pk_strings *words, unsigned flags)
{
    static const struct {
        enum pk_flag flag;
        const char *word;
    } names[] = {
        {PK_CONTEXTS, "contexts"},
        {PK_MD5, "md5"},
        {PK_HASHED_UNIQ, "uniq"},
        {PK_PARTIAL, "partial"},
        {PK_FS_DISCRIMINATORS, "fs-discriminators"},
        {PK_PREINLINED, "pre-inlined"},
    };
    for (size_t i = 0; i < PK_COUNT(names); i++)
        if (flags & names[i].flag)
            *pk_vector_add(words) = names[i].word;
}

void pk_profile_init(struct pk_profile *profile, unsigned threads)
{
    *profile = (struct pk_profile){.threads = threads};
}

void pk_profile_fini(struct pk_profile *profile)
{
    pk_names_fini(&profile->names);
    pk_contexts_fini(&profile->contexts);
    pk_vector_fini(&profile->functions);
    pk_packs_free(&profile->packs);
    pk_names_fini(&profile->symbols);
    pk_origins_fini(&profile->origins);
    pk_index_fini(&profile->function_index);
    *profile = (struct pk_profile){0};
}

struct pk_function *pk_profile_add_function(struct pk_profile *profile, pk_name name)
{
    struct pk_function *function = pk_vector_add(&profile->functions);
    *function = (struct pk_function){pk_plain_context(&profile->contexts, name), .name = name};
    return function;
}

void pk_profile_take_pack(struct pk_profile *profile, struct pk_pack **pack)
{
    (*pack)->names.count = (*pack)->names.capacity = pk_names_count(&profile->names);
    (*pack)->names.items = pk_identity_map((*pack)->names.count);
    pk_packs_join(&profile->packs, pack);
}

void pk_function_drop_bodies(struct pk_function *function)
{
    for (; function->packed; function->packed = function->packed->next)
        if (!function->packed->pack->is_stale) /* reading keeps the cache line shared */
            function->packed->pack->is_stale = true;
    function->packed_size = 0;
}

void pk_profile_truncate(struct pk_profile *profile, size_t count)
{
    assert(count <= profile->functions.count);
    while (profile->functions.count > count)
        pk_function_drop_bodies(&profile->functions.items[--profile->functions.count]);
    pk_index_fini(&profile->function_index);
}

void pk_profile_keep(struct pk_profile *profile, const bool *keep)
{
    size_t kept = 0;
    for (size_t i = 0; i < profile->functions.count; i++) {
        if (keep[i])
            profile->functions.items[kept++] = profile->functions.items[i];
        else
            pk_function_drop_bodies(&profile->functions.items[i]);
    }
    profile->functions.count = kept;
    pk_index_fini(&profile->function_index);
}

void pk_profile_restore(struct pk_profile *profile, const struct pk_function *functions,
                        size_t count)
{
    profile->functions.count = 0;
    pk_vector_append(&profile->functions, functions, count);
    pk_index_fini(&profile->function_index);
    for (struct pk_pack *pack = profile->packs; pack; pack = pack->next)
        pack->is_stale = true;
}

uint64_t pk_profile_total(const struct pk_profile *profile)
{
    uint64_t total = 0;
    for (size_t i = 0; i < profile->functions.count; i++)
        pk_add_to(&total, profile->functions.items[i].total);
    return total;
}

uint64_t pk_entry_estimate(const struct pk_profile *profile, uint64_t head,
                           const struct pk_body *body)
{
    return profile->flags & PK_CONTEXTS && head ? head : pk_body_entry_estimate(body);
}

void pk_spell_key(struct pk_buffer *out, const struct pk_speller *speller,
                  const struct pk_profile *profile, pk_context function)
{
    pk_spell_context(out, speller, &profile->contexts, function, profile->flags & PK_CONTEXTS);
}

void pk_put_key(struct pk_buffer *out, const struct pk_profile *profile, pk_context function)
{
    pk_spell_key(out, &(struct pk_speller){.names = &profile->names}, profile, function);
}

void pk_put_llvm_key(struct pk_buffer *out, const struct pk_profile *profile, pk_context function)
{
    pk_spell_context(out, &(struct pk_speller){.names = &profile->names}, &profile->contexts,
                     function, false);
}
