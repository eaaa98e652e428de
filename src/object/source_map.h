/*
 * From the locations of a profile to files and lines. A location is an offset from its function's
 * first line, which DWARF gives. Or it is a pseudo probe, whose line is that of the instruction at
 * the probe's address.
 */
#ifndef PK_OBJECT_SOURCE_MAP_H
#define PK_OBJECT_SOURCE_MAP_H

#include "base/error.h"
#include "base/log.h"
#include "base/table.h"
#include "names/location.h"
#include "names/names.h"

struct pk_source_place {
    const char *file; /* NULL if unknown */
    uint32_t line;    /* 0 if unknown */
};

struct pk_probe_line {
    struct {
        pk_name function;
        uint32_t probe;
    } key;
    uint32_t line;
};

/* Starts zeroed. Once it is read, any thread may look up. */
struct pk_source_map {
    struct pk_source_place *functions; /* by name: where each is declared */
    bool uses_probes;
    PK_TABLE(struct pk_probe_line) probes;
    struct pk_names files;
};

/* The files that a map is read from. */
struct pk_binary_paths {
    const char *binary;
    const char *debug_binary; /* NULL to look for one if it is needed */
};

/* Looks up the functions of NAMES. MAP needs pk_source_map_fini even after a failure. */
PK_MUST_USE struct pk_error *pk_source_map_read(struct pk_source_map *map,
                                                struct pk_binary_paths paths,
                                                struct pk_names *names, bool uses_probes,
                                                struct pk_log *log);

static inline void pk_source_map_fini(struct pk_source_map *map)
{
    free(map->functions);
    pk_table_fini(&map->probes);
    pk_names_fini(&map->files);
}

static inline struct pk_source_place pk_source_place_of(const struct pk_source_map *map,
                                                        pk_name function, pk_loc loc)
{
    struct pk_source_place place = map->functions[function];
    if (map->uses_probes) {
        struct pk_probe_line wanted = {.key = {function, pk_loc_offset(loc)}};
        uint32_t id = pk_table_find(&map->probes, &wanted.key);
        place.line = id == PK_NONE ? 0 : pk_vector_at(&map->probes, id)->line;
    } else if (place.file) {
        int64_t line = place.line + pk_signed_offset(loc);
        place.line = line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
    }
    return place;
}

#endif
