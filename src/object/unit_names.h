/* Which source file was compiled into the code at an address. */
#ifndef PK_OBJECT_UNIT_NAMES_H
#define PK_OBJECT_UNIT_NAMES_H

#include "object/units.h"

struct pk_named_range {
    uint64_t start, end;
    const char *name;
};

struct pk_unit_names {
    struct pk_units units;
    PK_VECTOR(struct pk_named_range) ranges; /* by start */
};

/* NAMES can be asked, and needs closing, even on failure. */
PK_MUST_USE struct pk_error *pk_unit_names_open(struct pk_unit_names *names,
                                                struct pk_binary *binary);
void pk_unit_names_close(struct pk_unit_names *names);

/* The file as the compiler's command line had it, or NULL. Valid until NAMES is closed. */
const char *pk_unit_name_at(const struct pk_unit_names *names, uint64_t address);

#endif
