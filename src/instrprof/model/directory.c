#include "instrprof/model/directory.h"

enum { AHEAD = 16 };

static bool mentions_names(const struct pk_instr_profile *profile)
{
    for (size_t i = 0; i < profile->records.count; i++)
        if (pk_sites_of(&profile->records.items[i], PK_CALL_TARGET_VALUES).count)
            return true;
    return profile->traces.kept.count > 0;
}

struct pk_name_directory pk_whole_name_directory_of(const struct pk_instr_profile *profile)
{
    struct pk_name_directory directory = {.profile = profile};
    const struct pk_instr_record *records = profile->records.items;
    size_t count = profile->records.count;
    pk_index_reserve(&directory.index, count);
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count)
            pk_index_prefetch(&directory.index, (uint32_t)records[i + AHEAD].name_hash);
        if (i == 0 || records[i].name_hash != records[i - 1].name_hash)
            pk_index_add(&directory.index, (uint32_t)records[i].name_hash, (uint32_t)i);
    }
    return directory;
}

struct pk_name_directory pk_name_directory_of(const struct pk_instr_profile *profile)
{
    return mentions_names(profile) ? pk_whole_name_directory_of(profile)
                                   : (struct pk_name_directory){.profile = profile};
}

void pk_name_directory_fini(struct pk_name_directory *directory)
{
    pk_index_fini(&directory->index);
}

const struct pk_instr_record *pk_directory_record(const struct pk_name_directory *directory,
                                                  uint64_t hash)
{
    const struct pk_instr_record *records = directory->profile->records.items;
    struct pk_lookup lookup = pk_index_lookup(&directory->index, (uint32_t)hash);
    for (uint32_t id; pk_lookup_next(&lookup, &id);)
        if (records[id].name_hash == hash)
            return &records[id];
    return NULL;
}

struct pk_text pk_directory_name(const struct pk_name_directory *directory, uint64_t hash)
{
    const struct pk_instr_profile *profile = directory->profile;
    const struct pk_instr_record *record = pk_directory_record(directory, hash);
    if (record)
        return pk_instr_name(record);
    const pk_hashed_names *tables[] = {&profile->spare_names, &profile->vtable_names};
    for (size_t i = 0; i < PK_COUNT(tables); i++) {
        uint32_t id = pk_table_find(tables[i], &hash);
        if (id != PK_NONE)
            return pk_vector_at(tables[i], id)->text;
    }
    return pk_text_of("");
}

/* Each lookup misses the cache twice, in the index and in the record, so both are prefetched. */
size_t pk_directory_count_unknown(const struct pk_name_directory *directory, const uint64_t *hashes,
                                  size_t count)
{
    size_t unknown = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 2 * (size_t)AHEAD < count)
            pk_index_prefetch(&directory->index, (uint32_t)hashes[i + 2 * (size_t)AHEAD]);
        struct pk_lookup ahead =
            pk_index_lookup(&directory->index, (uint32_t)hashes[PK_MIN(i + AHEAD, count - 1)]);
        uint32_t id;
        if (pk_lookup_next(&ahead, &id))
            pk_instr_prefetch_fields(&directory->profile->records.items[id]);
        unknown += hashes[i] && !pk_directory_name(directory, hashes[i]).length;
    }
    return unknown;
}
