#include "instrprof/model/shape.h"

#include "base/saturate.h"

uint64_t pk_part_weight(const struct pk_instr_record *record, enum pk_record_part part)
{
    if (part == PK_COUNTERS_PART)
        return pk_counter_sum(record);
    uint64_t weight = 0;
    if (part == PK_BITMAP_PART) {
        for (size_t i = 0; i < pk_bitmap_size(record); i++)
            weight += (unsigned)__builtin_popcount(record->extras->bitmap[i]);
        return weight;
    }
    struct pk_value_sites sites = pk_sites_of(record, (enum pk_value_kind)part);
    for (size_t site = 0; site < sites.count; site++)
        for (size_t i = 0; i < sites.items[site].count; i++)
            pk_add_to(&weight, sites.items[site].values[i].count);
    return weight;
}

static struct pk_built_part part_of(const struct pk_instr_record *record, enum pk_record_part part)
{
    return (struct pk_built_part){{record->name_hash, record->hash, record->counter_count,
                                   (uint32_t)pk_part_size(record, part), part}};
}

bool pk_builds_have(const pk_build_shapes *builds, const struct pk_instr_record *record,
                    enum pk_record_part part)
{
    struct pk_built_part wanted = part_of(record, part);
    return pk_table_find(builds, &wanted.key) != PK_NONE;
}

void pk_add_build_shape(pk_build_shapes *builds, const struct pk_instr_record *record)
{
    for (enum pk_record_part part = 0; part <= PK_COUNTERS_PART; part++)
        if (pk_part_size(record, part) && !pk_builds_have(builds, record, part))
            (void)pk_table_add(builds, part_of(record, part));
}
