/* Replaces the packs of a profile with one, which has a single record for each function. */
#include "sampleprof/model/profile.h"
#include "sampleprof/model/record_sum.h"

struct worker {
    struct pk_record_adder adder;
    struct pk_record_encoder encoder;
    struct pk_buffer record;
    struct pk_arena arena;
    PK_CACHE_LINE_GAP;
};

struct repacking {
    struct pk_pack *pack;
    struct worker *workers;
    struct pk_unpacker *unpackers;
};

static void repack_function(void *context, struct pk_function *function, unsigned index)
{
    const struct repacking *repacking = context;
    struct worker *worker = &repacking->workers[index];
    worker->record.size = 0;
    if (!pk_add_records(&worker->adder, &worker->encoder, &function->body, function->packed)) {
        struct pk_body body =
            pk_unpack(&repacking->unpackers[index], &function->body, function->packed);
        pk_encode_record(&worker->encoder, &body);
    }
    function->packed = pk_packed_copy(repacking->pack, &worker->arena, &worker->record);
}

/* An empty pack that stands for all the packs of PROFILE. IDS counts up from 0. */
static struct pk_pack *joint_pack(const struct pk_profile *profile, const uint32_t *ids)
{
    struct pk_pack *joint = NULL;
    pk_pack_new(&joint);
    pk_pack_set_names(joint, (const pk_name *)ids, pk_names_count(&profile->names));
    joint->features = pk_packs_mark_roles(profile->packs, joint->roles.items);
    joint->count_bound = pk_packs_count_bound(profile->packs);
    for (const struct pk_pack *pack = profile->packs; pack; pack = pack->next)
        joint->has_vtables |= pack->has_vtables;
    return joint;
}

void pk_profile_repack(struct pk_profile *profile)
{
    /* Sorting could join a hash to its spelling, which is for the edits to find. */
    size_t hash_count = profile->names.hash_count, name_count = pk_names_count(&profile->names);
    if (pk_profile_may_yet_saturate(profile) || (hash_count && hash_count < name_count)) {
        pk_profile_unpack(profile);
        return;
    }
    pk_profile_sort_names(profile);
    uint32_t *ids = pk_alloc(name_count, sizeof *ids);
    for (uint32_t name = 0; name < name_count; name++)
        ids[name] = name;
    struct pk_pack *pack = joint_pack(profile, ids);
    struct worker *workers = pk_alloc_zeroed(profile->threads, sizeof *workers);
    for (unsigned i = 0; i < profile->threads; i++)
        workers[i].encoder =
            (struct pk_record_encoder){ids, pack->has_vtables, &workers[i].record, {0}};
    struct repacking repacking = {pack, workers, pk_unpackers_new(profile->threads)};
    pk_profile_each_packed(profile, repack_function, &repacking);
    pk_unpackers_free(repacking.unpackers, profile->threads);
    for (unsigned i = 0; i < profile->threads; i++) {
        pk_record_adder_fini(&workers[i].adder);
        pk_vector_fini(&workers[i].encoder.scratch);
        pk_buffer_fini(&workers[i].record);
        pk_arena_adopt(&pack->arena, &workers[i].arena);
    }
    free(workers);
    free(ids);
    pk_packs_free(&profile->packs);
    profile->packs = pack;
}
