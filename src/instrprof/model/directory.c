#include "instrprof/model/directory.h"

#include "base/parallel.h"

enum { BATCH = 4096, AHEAD = 16 };

static bool mentions_names(const struct pk_instr_profile *profile)
{
    for (size_t i = 0; i < profile->records.count; i++)
        if (pk_sites_of(&profile->records.items[i], PK_CALL_TARGET_VALUES).count)
            return true;
    return profile->traces.kept.count > 0;
}

static void list_records(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    const struct pk_name_directory *directory = context;
    const struct pk_instr_record *records = directory->profile->records.items;
    for (size_t i = first; i < end; i++) {
        if (i + AHEAD < end)
            pk_index_prefetch(&directory->index, (uint32_t)records[i + AHEAD].name_hash);
        if (i && records[i].name_hash == records[i - 1].name_hash)
            continue;
        struct pk_lookup lookup =
            pk_index_lookup(&directory->index, (uint32_t)records[i].name_hash);
        for (uint32_t id; pk_lookup_next_or_add(&lookup, (uint32_t)i, &id) &&
                          records[id].name_hash != records[i].name_hash;)
            continue;
    }
}

struct pk_name_directory pk_whole_name_directory_of(const struct pk_instr_profile *profile)
{
    struct pk_name_directory directory = {.profile = profile};
    pk_index_reserve(&directory.index, profile->records.count);
    pk_parallel_ranges(profile->threads, profile->records.count, BATCH, list_records, &directory);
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

/* Each lookup misses the cache twice, in the index and in the record. Here those misses overlap. */
void pk_directory_find_all(const struct pk_name_directory *directory, const uint64_t *hashes,
                           size_t count, uint32_t *found)
{
    for (size_t i = 0; i < count + AHEAD; i++) {
        if (i < count)
            pk_index_prefetch(&directory->index, (uint32_t)hashes[i]);
        if (i < AHEAD)
            continue;
        struct pk_lookup lookup = pk_index_lookup(&directory->index, (uint32_t)hashes[i - AHEAD]);
        uint32_t guess;
        found[i - AHEAD] = pk_lookup_next(&lookup, &guess) ? guess : PK_NONE;
        if (found[i - AHEAD] != PK_NONE)
            pk_instr_prefetch_fields(&directory->profile->records.items[guess]);
    }
    for (size_t i = 0; i < count; i++) {
        if (found[i] == PK_NONE ||
            directory->profile->records.items[found[i]].name_hash == hashes[i])
            continue;
        const struct pk_instr_record *record = pk_directory_record(directory, hashes[i]);
        found[i] = record ? (uint32_t)(record - directory->profile->records.items) : PK_NONE;
    }
}

static void list_values(pk_hashes *hashes, struct pk_value_sites sites)
{
    for (size_t site = 0; site < sites.count; site++)
        for (size_t i = 0; i < sites.items[site].count; i++)
            *pk_vector_add(hashes) = sites.items[site].values[i].value;
}

void pk_list_mentioned(pk_hashes *hashes, const struct pk_instr_record *record)
{
    if (!record->extras)
        return;
    list_values(hashes, pk_sites_of(record, PK_CALL_TARGET_VALUES));
    list_values(hashes, pk_sites_of(record, PK_VTABLE_VALUES));
}

void pk_directory_prefetch(const struct pk_name_directory *directory, const pk_hashes *hashes)
{
    uint32_t *found = pk_alloc(hashes->count, sizeof *found);
    pk_directory_find_all(directory, hashes->items, hashes->count, found);
    for (size_t i = 0; i < hashes->count; i++)
        if (found[i] != PK_NONE)
            pk_text_prefetch(pk_instr_name(&directory->profile->records.items[found[i]]));
    free(found);
}

size_t pk_directory_count_unknown(const struct pk_name_directory *directory, const uint64_t *hashes,
                                  size_t count)
{
    uint32_t *found = pk_alloc(count, sizeof *found);
    pk_directory_find_all(directory, hashes, count, found);
    size_t unknown = 0;
    for (size_t i = 0; i < count; i++)
        unknown +=
            found[i] == PK_NONE && hashes[i] && !pk_directory_name(directory, hashes[i]).length;
    free(found);
    return unknown;
}
