/*
 * The compile units of a binary's DWARF. Parts of it may be in other files: a split unit in a .dwo
 * file or a .dwp package, and what dwz has shared among binaries in a supplementary file.
 */
#ifndef PK_OBJECT_UNITS_H
#define PK_OBJECT_UNITS_H

#include <elfutils/libdw.h>

#include "base/index.h"
#include "object/binary.h"

/* Entries nested deeper are passed over, so that the walks may recurse. */
enum { PK_MAX_DIE_NESTING = 2000 };

PK_ID_TYPE(pk_unit_id);

struct pk_unit {
    Dwarf_Die skeleton; /* has the addresses and the line table */
    Dwarf_Die root;     /* has the functions; it is the skeleton unless a split unit was found */
    bool is_missing;    /* the unit is split, and its other half cannot be read */
};

struct pk_units {
    Dwarf *dwarf;
    const char *path; /* of the file that has the DWARF */
    PK_VECTOR(struct pk_unit) list;
    struct pk_error *missing; /* names the file and the cause, if any unit is missing */
};

/* Fails, saying what to do, if there is no DWARF to read. UNITS needs closing even then. */
PK_MUST_USE struct pk_error *pk_units_open(struct pk_units *units, struct pk_binary *binary);
void pk_units_close(struct pk_units *units);

/* The error for DWARF in which libdw has just failed. */
struct pk_error *pk_units_damage(const struct pk_units *units);

#endif
