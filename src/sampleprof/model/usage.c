#include "sampleprof/model/usage.h"

#include "sampleprof/model/survey.h"
#include "sampleprof/model/visit.h"

static void survey_function(void *context PK_UNUSED, struct pk_visit *visit)
{
    for (const struct pk_packed *packed = visit->function->packed; packed; packed = packed->next)
        if (packed->pack->is_stale)
            pk_survey(packed, visit->worker);
}

static void refresh_findings(const struct pk_profile *profile)
{
    bool is_any_stale = false;
    for (struct pk_pack *pack = profile->packs; pack; pack = pack->next) {
        if (pack->is_stale)
            pk_pack_start_findings(pack, pack->names.count, profile->threads);
        is_any_stale |= pack->is_stale;
    }
    if (is_any_stale)
        pk_profile_visit(profile, survey_function, NULL);
    for (struct pk_pack *pack = profile->packs; pack; pack = pack->next)
        pack->is_stale = false;
}

unsigned pk_profile_body_features(const struct pk_profile *profile)
{
    refresh_findings(profile);
    unsigned features = 0;
    for (const struct pk_pack *pack = profile->packs; pack; pack = pack->next)
        features |= pack->features;
    return features;
}

/* At least the sum of all counts, in units of PK_LONG_COUNT. A shorter count takes a byte. */
static uint64_t bound_counts(const struct pk_profile *profile)
{
    refresh_findings(profile);
    uint64_t bound = 0, bytes = 0, heaviest = 0;
    for (const struct pk_pack *pack = profile->packs; pack; pack = pack->next) {
        uint64_t weight = pk_saturating_add(pack->weight.numerator / pack->weight.denominator, 1);
        pk_add_to(&bound, pk_saturating_multiply(pack->long_counts, weight));
        heaviest = PK_MAX(heaviest, weight);
    }
    for (size_t i = 0; i < profile->functions.count; i++)
        bytes += profile->functions.items[i].packed_size;
    return pk_saturating_add(bound, pk_saturating_multiply(bytes, heaviest));
}

static void unpack_function(void *context PK_UNUSED, struct pk_visit *visit)
{
    pk_visited_body(visit);
}

bool pk_profile_saturates(const struct pk_profile *profile)
{
    return profile->saturated || (bound_counts(profile) > UINT64_MAX / PK_LONG_COUNT &&
                                  pk_profile_visit(profile, unpack_function, NULL));
}

/* A parent comes before its children, so one pass from the back reaches every caller. */
static void mark_keys(const struct pk_profile *profile, struct pk_profile_usage *usage)
{
    const struct pk_frame *frames = profile->contexts.frames.items;
    uint8_t *roles = pk_alloc_zeroed(profile->contexts.frames.count, sizeof *roles);
    unsigned features = 0;
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct pk_function *function = &profile->functions.items[i];
        roles[function->context] = PK_AS_FUNCTION;
        features |= pk_features_of_metadata(function->checksum, function->attributes);
    }
    for (size_t id = profile->contexts.frames.count; id-- > 0;) {
        usage->roles[frames[id].name] |= roles[id];
        if (roles[id] && frames[id].parent != PK_NONE)
            roles[frames[id].parent] |= PK_AS_CALLER;
    }
    usage->features |= features;
    free(roles);
}

struct pk_profile_usage pk_profile_usage_of(const struct pk_profile *profile)
{
    struct pk_profile_usage usage = {pk_alloc_zeroed(pk_names_count(&profile->names), 1),
                                     pk_profile_body_features(profile)};
    for (const struct pk_pack *pack = profile->packs; pack; pack = pack->next)
        for (size_t row = 0; row < pack->rows; row++)
            for (size_t i = 0; i < pack->names.count; i++)
                usage.roles[pack->names.items[i]] |= pack->roles[row * pack->row_length + i];
    mark_keys(profile, &usage);
    for (size_t name = 0; name < profile->names.hash_count; name++)
        if (usage.roles[name])
            usage.features |= PK_HAS_HASHES;
    return usage;
}

void pk_profile_usage_fini(struct pk_profile_usage *usage)
{
    free(usage->roles);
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
