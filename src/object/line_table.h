/*
 * The lines and discriminators of one DWARF unit. libdw cannot serve here: it refuses a whole table
 * for one discriminator above 24 bits, as flow-sensitive ones and those of pseudo probes are, and
 * it mixes the rows of functions that the linker discarded or folded with those of the code at
 * their addresses.
 */
#ifndef PK_OBJECT_LINE_TABLE_H
#define PK_OBJECT_LINE_TABLE_H

#include "object/binary.h"

/* Describes the code up to the next row. Where a sequence ends, the line is 0. */
struct pk_line_row {
    uint64_t address;
    uint32_t line, discriminator;
};

/* The rows of one stretch of code, by address. GCC calls the rows of one address its views. */
struct pk_line_sequence {
    const struct pk_line_row *items;
    size_t count;
};

/* A zeroed table is empty. */
struct pk_line_table {
    PK_VECTOR(struct pk_line_row) rows;
    PK_VECTOR(struct pk_sequence_place) sequences; /* by start */
};

/* Fills the empty TABLE from OFFSET in SECTION. TABLE needs pk_line_table_fini in any case. */
PK_MUST_USE struct pk_error *pk_line_table_read(struct pk_line_table *table,
                                                const struct pk_binary *binary,
                                                struct pk_text section, uint64_t offset);
void pk_line_table_fini(struct pk_line_table *table);

/*
 * The sequence that holds ADDRESS; empty if there is none. Functions that the linker folded into
 * one each keep a sequence for that code. The one that starts soonest after FIRST_LINE is taken.
 */
struct pk_line_sequence pk_line_sequence_at(const struct pk_line_table *table, uint64_t address,
                                            uint32_t first_line);
/* The row that describes the instruction at ADDRESS, which is its last view; or NULL. */
const struct pk_line_row *pk_line_row_at(struct pk_line_sequence sequence, uint64_t address);
/* The line of the view, from 0, that starts exactly at ADDRESS. 0 if there is no such view. */
uint32_t pk_line_of_view(struct pk_line_sequence sequence, uint64_t address, uint64_t view);

#endif
