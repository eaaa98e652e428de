/*
 * A program records the addresses of call targets and vtables, and files hold the hashes of their
 * names. An address may be in another profile of the same file: that of a shared library.
 */
#ifndef PK_INSTRPROF_RAW_ADDRESSES_H
#define PK_INSTRPROF_RAW_ADDRESSES_H

#include "instrprof/raw/sections.h"

/* A value that is 0 until its address is found. */
struct pk_unnamed_value {
    uint64_t address;
    struct pk_value *value;
};

typedef PK_VECTOR(struct pk_unnamed_value) pk_unnamed_list;

/* Starts zeroed. */
struct pk_unnamed_values {
    pk_unnamed_list calls, vtables;
};

/* Takes the addresses out of the SITES of one record, which has SITE_COUNTS of each kind. */
void pk_take_addresses(struct pk_unnamed_values *unnamed, struct pk_value_site *sites,
                       const uint32_t site_counts[PK_VALUE_KINDS]);

static inline void pk_unnamed_values_fini(struct pk_unnamed_values *unnamed)
{
    pk_vector_fini(&unnamed->calls);
    pk_vector_fini(&unnamed->vtables);
}

/* Where the functions and vtables of some profiles were. Starts zeroed. */
struct pk_address_map {
    PK_VECTOR(struct pk_placed_function) functions;
    PK_VECTOR(struct pk_placed_vtable) vtables;
};

void pk_map_functions(struct pk_address_map *map, const struct pk_raw_table *table);
void pk_map_vtables(struct pk_address_map *map, const struct pk_raw_sections *sections);
/* Call this after the last pk_map_functions and pk_map_vtables. */
void pk_address_map_sort(struct pk_address_map *map);

static inline void pk_address_map_fini(struct pk_address_map *map)
{
    pk_vector_fini(&map->functions);
    pk_vector_fini(&map->vtables);
}

/* Names the VALUES whose address is in MAP, and appends the others to LEFT, if it is given. */
void pk_name_values(const struct pk_address_map *map, const struct pk_unnamed_values *values,
                    struct pk_unnamed_values *left, unsigned threads);

#endif
