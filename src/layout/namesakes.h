/* How a compiler can be told which function is meant, where static functions share a name. */
#ifndef PK_LAYOUT_NAMESAKES_H
#define PK_LAYOUT_NAMESAKES_H

#include "base/log.h"
#include "names/names.h"
#include "object/block_map.h"
#include "object/unit_names.h"

struct pk_namesakes {
    struct pk_binary *binary;
    struct pk_log *log;
    struct pk_names names;
    PK_VECTOR(pk_addresses) bearers; /* by name: the mapped functions that have it */
    bool has_opened_units;           /* DWARF is read only if a file must be named */
    struct pk_unit_names units;
};

void pk_namesakes_init(struct pk_namesakes *namesakes, struct pk_binary *binary,
                       const struct pk_block_map *map, struct pk_log *log);
void pk_namesakes_fini(struct pk_namesakes *namesakes);

/* The source file of the mapped function at ENTRY, if others may have its name. NULL if unknown. */
const char *pk_unit_to_name(struct pk_namesakes *namesakes, uint64_t entry);

/* Whether its names and UNIT, which may be NULL, tell the function from all others. */
bool pk_tells_apart(struct pk_namesakes *namesakes, uint64_t entry, const char *unit);

#endif
