/* The header of a unit's table in .debug_line, versions 2 to 5. */
#ifndef PK_OBJECT_LINE_HEADER_H
#define PK_OBJECT_LINE_HEADER_H

#include "base/cursor.h"

struct pk_line_header {
    uint8_t version;
    bool is_dwarf64;
    uint8_t address_step, line_range, opcode_base;
    int line_base;
    const uint8_t *operand_counts; /* of the standard opcodes, from 1 */
    const uint8_t *opcodes;
};

/* Narrows IN to the unit that starts there, and leaves it at the lists of folders and files. */
struct pk_line_header pk_line_header_read(struct pk_cursor *in);

/* An offset into a section, which has 64 bits in DWARF64. */
static inline uint64_t pk_read_dwarf_offset(struct pk_cursor *in, bool is_dwarf64)
{
    return is_dwarf64 ? pk_read_u64(in) : pk_read_u32(in);
}

#endif
