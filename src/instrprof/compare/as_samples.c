#include "instrprof/compare/as_samples.h"

#include "instrprof/model/directory.h"
#include "sampleprof/model/builder.h"

struct version {
    struct {
        uint64_t name_hash, hash;
    } key;
    uint32_t discriminator;
};

struct version_count {
    uint64_t key; /* the hash of a name */
    uint32_t count;
};

struct recasting {
    bool wants_cs;
    PK_TABLE(struct version) versions; /* of both sides */
    PK_TABLE(struct version_count) version_counts;

    /* Of the current side. */
    struct pk_profile *into;
    struct pk_builder builder;
    struct pk_name_directory directory;
};

static uint32_t discriminator_of(struct recasting *recasting, const struct pk_instr_record *record)
{
    struct version version = {.key = {record->name_hash, record->hash}};
    uint32_t id = pk_table_find(&recasting->versions, &version.key);
    if (id != PK_NONE)
        return pk_vector_at(&recasting->versions, id)->discriminator;
    id = pk_table_find(&recasting->version_counts, &record->name_hash);
    if (id == PK_NONE)
        id = pk_table_add(&recasting->version_counts,
                          ((struct version_count){.key = record->name_hash}));
    version.discriminator = pk_vector_at(&recasting->version_counts, id)->count++;
    (void)pk_table_add(&recasting->versions, version);
    return version.discriminator;
}

static void add_record(struct recasting *recasting, const struct pk_instr_record *record)
{
    struct pk_builder *builder = &recasting->builder;
    uint32_t discriminator = discriminator_of(recasting, record);
    struct pk_function *function = pk_vector_last(&recasting->into->functions);
    pk_add_to(&function->total, pk_counter_sum(record));
    function->checksum += record->hash;
    for (uint32_t i = 0; i < record->counter_count && !pk_is_pseudo(record); i++)
        pk_builder_add_line(builder,
                            (struct pk_line){pk_loc_of(i, discriminator), record->counters[i]},
                            (struct pk_targets){0});
    struct pk_value_sites sites = pk_sites_of(record, PK_CALL_TARGET_VALUES);
    for (uint32_t site = 0; site < sites.count; site++) {
        struct pk_line line = {pk_loc_of(site, discriminator), 0};
        pk_builder_add_line(builder, line, (struct pk_targets){0});
        for (size_t i = 0; i < sites.items[site].count; i++) {
            struct pk_value target = sites.items[site].values[i];
            struct pk_text name = pk_directory_name(&recasting->directory, target.value);
            struct pk_target call = {
                line.loc, target.count,
                pk_names_intern(&recasting->into->names,
                                name.length ? name : pk_text_of(PK_EXTERNAL_SYMBOL))};
            pk_builder_add_line(builder, line, (struct pk_targets){&call, 1});
        }
    }
}

static void add_name(struct recasting *recasting, const struct pk_instr_profile *from, size_t first,
                     size_t end)
{
    struct pk_profile *into = recasting->into;
    struct pk_function *function = NULL;
    for (const struct pk_instr_record *record = from->records.items + first; first < end;
         first++, record++) {
        if (pk_is_cs_record(from->flags, record) != recasting->wants_cs)
            continue;
        if (!function) {
            function =
                pk_profile_add_function(into, pk_names_intern(&into->names, pk_instr_name(record)));
            pk_builder_open_function(&recasting->builder);
        }
        add_record(recasting, record);
    }
    if (function)
        pk_builder_close_function(&recasting->builder, function);
}

void pk_pair_from_instr(struct pk_profile_pair *pair,
                        const struct pk_instr_profile *const sides[PK_SIDES],
                        enum pk_record_class class)
{
    enum { AHEAD = 8 };
    struct recasting recasting = {.wants_cs = class == PK_CS_RECORDS};
    for (int side = 0; side < PK_SIDES; side++) {
        recasting.into = &pair->sides[side];
        pk_builder_start(&recasting.builder, NULL);
        recasting.directory = pk_name_directory_of(sides[side]);
        size_t count = sides[side]->records.count;
        pk_vector_reserve(&recasting.into->functions, count);
        pk_vector_reserve(&recasting.into->names.entries, count);
        pk_index_reserve(&recasting.into->contexts.index, count);
        for (size_t first = 0, end; first < count; first = end) {
            if (first + AHEAD < count)
                pk_instr_prefetch(&sides[side]->records.items[first + AHEAD]);
            end = pk_end_of_name(sides[side], first);
            add_name(&recasting, sides[side], first, end);
        }
        pk_name_directory_fini(&recasting.directory);
        pk_builder_finish(&recasting.builder, recasting.into);
        pk_profile_settle(recasting.into);
    }
    pk_table_fini(&recasting.versions);
    pk_table_fini(&recasting.version_counts);
    pk_pair_align(pair);
}
