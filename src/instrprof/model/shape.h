/* The parts of a record, whose sizes are its shape, and the shapes that some builds have. */
#ifndef PK_INSTRPROF_MODEL_SHAPE_H
#define PK_INSTRPROF_MODEL_SHAPE_H

#include "base/table.h"
#include "instrprof/model/record.h"

/* The first are the sites of each kind, by enum pk_value_kind. */
enum pk_record_part { PK_BITMAP_PART = PK_VALUE_KINDS, PK_COUNTERS_PART };

static inline size_t pk_part_size(const struct pk_instr_record *record, enum pk_record_part part)
{
    return part == PK_COUNTERS_PART ? record->counter_count
           : part == PK_BITMAP_PART ? pk_bitmap_size(record)
                                    : pk_sites_of(record, (enum pk_value_kind)part).count;
}

/* The sum of the part's counts, or for a bitmap the number of its bits that are set. */
uint64_t pk_part_weight(const struct pk_instr_record *record, enum pk_record_part part);

struct pk_built_part {
    struct {
        uint64_t name_hash, hash;
        uint32_t counter_count, size;
        uint64_t part;
    } key;
};

/* Starts zeroed. */
typedef PK_TABLE(struct pk_built_part) pk_build_shapes;

/* RECORD needs no name and no counts. */
void pk_add_build_shape(pk_build_shapes *builds, const struct pk_instr_record *record);
/* Whether a build has a function with RECORD's name, hash and counters, and that size of PART. */
bool pk_builds_have(const pk_build_shapes *builds, const struct pk_instr_record *record,
                    enum pk_record_part part);

#endif
