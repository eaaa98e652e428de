#include "sampleprof/model/profile.h"

#include "base/parallel.h"

/* Enough batches per thread to even out their sizes; few enough that handing them out is free. */
enum { BATCHES_PER_THREAD = 256, MIN_PARALLEL_FUNCTIONS = 32 };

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
    *profile = (struct pk_profile){0};
    pk_profile_set_threads(profile, threads);
}

void pk_profile_set_threads(struct pk_profile *profile, unsigned threads)
{
    if (threads > profile->store_count)
        profile->stores = pk_resize(profile->stores, threads, sizeof *profile->stores);
    while (profile->store_count < threads)
        profile->stores[profile->store_count++] = (struct pk_store){0};
    profile->threads = threads;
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
    for (unsigned i = 0; i < profile->store_count; i++)
        pk_arena_fini(&profile->stores[i].arena);
    free(profile->stores);
    *profile = (struct pk_profile){0};
}

void pk_profile_add(struct pk_profile *profile, pk_context context, uint64_t head,
                    const struct pk_body *body)
{
    *pk_vector_add(&profile->functions) = (struct pk_function){*body, NULL, head, context};
}

struct visit {
    const struct pk_profile *profile;
    pk_function_fn *visit;
    void *context;
    size_t batch_size;
};

static void visit_batch(void *context, size_t batch, unsigned worker)
{
    const struct visit *visit = context;
    size_t first = batch * visit->batch_size;
    size_t end = PK_MIN(first + visit->batch_size, visit->profile->functions.count);
    for (size_t i = first; i < end; i++)
        visit->visit(visit->context, &visit->profile->functions.items[i], worker);
}

void pk_profile_each_packed(const struct pk_profile *profile, pk_function_fn *visit, void *context)
{
    size_t count = profile->functions.count;
    size_t batch_size = count / ((size_t)profile->threads * BATCHES_PER_THREAD) + 1;
    pk_parallel_each(count < MIN_PARALLEL_FUNCTIONS ? 1 : profile->threads,
                     (count + batch_size - 1) / batch_size, visit_batch,
                     &(struct visit){profile, visit, context, batch_size});
}

void pk_profile_each(const struct pk_profile *profile, pk_function_fn *visit, void *context)
{
    assert(!profile->packs);
    pk_profile_each_packed(profile, visit, context);
}

struct unpacking {
    struct pk_store *stores;
    struct pk_unpacker *unpackers;
};

static void unpack_function(void *context, struct pk_function *function, unsigned worker)
{
    const struct unpacking *unpacking = context;
    pk_unpack_into(&unpacking->unpackers[worker], &function->body, function->packed,
                   &unpacking->stores[worker]);
    function->packed = NULL;
}

void pk_profile_unpack(struct pk_profile *profile)
{
    if (!profile->packs)
        return;
    struct unpacking unpacking = {profile->stores, pk_unpackers_new(profile->threads)};
    pk_profile_each_packed(profile, unpack_function, &unpacking);
    pk_unpackers_free(unpacking.unpackers, profile->threads);
    pk_packs_free(&profile->packs);
}

static void survey_function(void *context, struct pk_function *function, unsigned worker PK_UNUSED)
{
    atomic_uint *features = context;
    for (const struct pk_packed *packed = function->packed; packed; packed = packed->next) {
        struct pk_record_checker checker = pk_pack_checker(packed->pack);
        struct pk_cursor in = pk_cursor_over(packed->record, packed->size, "", "");
        pk_check_record(&checker, &in);
        pk_mark_features(features, &checker.found);
    }
}

void pk_profile_survey_packs(struct pk_profile *profile)
{
    if (!profile->packs)
        return;
    for (struct pk_pack *pack = profile->packs; pack; pack = pack->next)
        for (size_t i = 0; i < pack->roles.count; i++)
            atomic_init(&pack->roles.items[i], 0);
    atomic_uint features = 0;
    pk_profile_each_packed(profile, survey_function, &features);
    for (struct pk_pack *pack = profile->packs; pack; pack = pack->next)
        pack->features &= features;
}

void pk_profile_truncate(struct pk_profile *profile, size_t count)
{
    assert(count <= profile->functions.count);
    profile->functions.count = count;
    pk_index_fini(&profile->function_index);
}

void pk_profile_keep(struct pk_profile *profile, const bool *keep)
{
    size_t kept = 0;
    for (size_t i = 0; i < profile->functions.count; i++)
        if (keep[i])
            profile->functions.items[kept++] = profile->functions.items[i];
    pk_profile_truncate(profile, kept);
}

uint64_t pk_profile_total(const struct pk_profile *profile)
{
    uint64_t total = 0;
    for (size_t i = 0; i < profile->functions.count; i++)
        total = pk_saturating_add(total, profile->functions.items[i].body.total);
    return total;
}

bool pk_profile_saturated(const struct pk_profile *profile)
{
    for (unsigned i = 0; i < profile->store_count; i++)
        if (profile->stores[i].saturated)
            return true;
    return false;
}

/* Nothing is known of the counts in a tree, so any of them may be near the limit. */
bool pk_profile_may_yet_saturate(const struct pk_profile *profile)
{
    for (size_t i = 0; profile->packs && i < profile->functions.count; i++)
        if (!pk_body_is_empty(&profile->functions.items[i].body))
            return true;
    return pk_packs_may_saturate(profile->packs);
}

uint64_t pk_function_entry_estimate(const struct pk_profile *profile,
                                    const struct pk_function *function)
{
    if (profile->flags & PK_CONTEXTS && function->head)
        return function->head;
    return pk_body_entry_estimate(&function->body);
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
