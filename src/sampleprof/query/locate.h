#ifndef PK_SAMPLEPROF_QUERY_LOCATE_H
#define PK_SAMPLEPROF_QUERY_LOCATE_H

#include "object/source_map.h"
#include "sampleprof/model/profile.h"

/*
 * Finds the source of PROFILE's functions in a binary. Warns of the line counts in functions that
 * the binary lacks, and fails if it has none of the functions. MAP always needs pk_source_map_fini.
 */
PK_MUST_USE struct pk_error *pk_profile_locate(struct pk_source_map *map,
                                               struct pk_profile *profile,
                                               struct pk_binary_paths paths, struct pk_log *log);

#endif
