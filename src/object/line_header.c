#include "object/line_header.h"

struct pk_line_header pk_line_header_read(struct pk_cursor *in)
{
    uint64_t length = pk_read_u32(in);
    struct pk_line_header header = {.is_dwarf64 = length == UINT32_MAX};
    size_t size = pk_cursor_bound(in, header.is_dwarf64 ? pk_read_u64(in) : length, 1);
    in->end = in->at + size;
    header.version = pk_read_byte(in);
    if (pk_read_byte(in) != 0 || header.version < 2 || header.version > 5)
        pk_cursor_fail(in, "the version is not one from 2 to 5");
    if (header.version == 5)
        pk_read_bytes(in, 2); /* the sizes of an address and a segment */
    size_t header_size = pk_cursor_bound(in, pk_read_dwarf_offset(in, header.is_dwarf64), 1);
    header.opcodes = in->at + header_size;
    header.address_step = pk_read_byte(in);
    /* The operations per instruction, from version 4 on, and default_is_stmt. */
    pk_read_bytes(in, header.version >= 4 ? 2 : 1);
    header.line_base = (pk_read_byte(in) ^ 0x80) - 0x80; /* a signed byte */
    header.line_range = pk_read_byte(in);
    header.opcode_base = pk_read_byte(in);
    if (!header.line_range || !header.opcode_base)
        pk_cursor_fail(in, "the line range or the opcode base is 0");
    header.operand_counts = pk_read_bytes(in, header.opcode_base - 1U);
    return header;
}
