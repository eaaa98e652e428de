/* The compiled functions that DWARF lists: where the code of each is, and what it is called. */
#ifndef PK_OBJECT_SUBPROGRAMS_H
#define PK_OBJECT_SUBPROGRAMS_H

#include "base/table.h"
#include "names/canonical.h"
#include "object/function_ranges.h"
#include "object/units.h"

struct pk_compiled_function {
    Dwarf_Die die; /* its addr is NULL for a function that has lines but no entry in DWARF */
    struct pk_text name, source_name; /* as in its ranges */
    uint64_t entry;
    pk_unit_id unit;
};

/* Starts zeroed. */
struct pk_subprograms {
    PK_VECTOR(struct pk_compiled_function) functions; /* by pk_subprogram */
    size_t described_count;                           /* of those, the ones with an entry */
    PK_TABLE(struct pk_origin_name) origin_names;
};

/* Fills RANGES too, as struct pk_debug_info has them. */
PK_MUST_USE struct pk_error *pk_subprograms_list(struct pk_subprograms *subprograms,
                                                 pk_function_ranges *ranges,
                                                 const struct pk_units *units,
                                                 const struct pk_binary *binary,
                                                 enum pk_naming naming);
void pk_subprograms_fini(struct pk_subprograms *subprograms);

/* The linkage name of an inlined function if it can be known, else its source name, else empty. */
struct pk_text pk_inlinee_name(const struct pk_subprograms *subprograms, Dwarf_Die *die);

enum pk_producer pk_producer_of(const struct pk_unit *unit);
/* For a function of LLVM's: whether its line offsets can be known. DIE may be without an addr. */
bool pk_llvm_gives_first_line(Dwarf_Die *die);

#endif
