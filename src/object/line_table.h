/*
 * The lines and discriminators of one DWARF unit. libdw cannot serve here: it refuses a whole table
 * for one discriminator above 24 bits, as flow-sensitive ones and those of pseudo probes are, and
 * it mixes the rows of functions that the linker discarded with those of the code at their
 * addresses.
 */
#ifndef PK_OBJECT_LINE_TABLE_H
#define PK_OBJECT_LINE_TABLE_H

#include "object/binary.h"

/* Describes the code up to the next row. Where a sequence ends, the line is 0. */
struct pk_line_row {
    uint64_t address;
    uint32_t line, discriminator;
};

typedef PK_VECTOR(struct pk_line_row) pk_line_table;

/* Fills the empty TABLE, by address, from OFFSET in SECTION. TABLE needs freeing in any case. */
PK_MUST_USE struct pk_error *pk_line_table_read(pk_line_table *table,
                                                const struct pk_binary *binary,
                                                struct pk_text section, uint64_t offset);

#endif
