#include "object/line_table.h"

#include <dwarf.h>

#include "base/sort.h"
#include "object/line_header.h"

/* The rows [first, end) of one stretch of code. */
struct sequence {
    uint64_t start;
    size_t first, end;
};

struct line_program {
    struct pk_cursor in;
    const struct pk_binary *binary;
    struct pk_line_header header;

    pk_line_table rows;
    PK_VECTOR(struct sequence) sequences;
    struct pk_line_row row;
    size_t sequence_start; /* among the rows */
};

/* Of several rows for one address, the last holds. */
static void add_row(struct line_program *program)
{
    pk_line_table *table = &program->rows;
    if (table->count > program->sequence_start &&
        pk_vector_last(table)->address == program->row.address)
        table->count--;
    *pk_vector_add(table) = program->row;
    program->row.discriminator = 0;
}

static void end_sequence(struct line_program *program)
{
    pk_line_table *table = &program->rows;
    program->row.line = program->row.discriminator = 0;
    add_row(program);
    uint64_t start = table->items[program->sequence_start].address;
    /* A linker moves what it discards to 0 or -1. */
    if (pk_binary_code_at(program->binary, start))
        *pk_vector_add(&program->sequences) =
            (struct sequence){start, program->sequence_start, table->count};
    program->sequence_start = table->count;
    program->row = (struct pk_line_row){.line = 1};
}

static void run_extended_opcode(struct line_program *program)
{
    struct pk_cursor *in = &program->in;
    size_t size = pk_read_count(in, 1);
    const uint8_t *end = in->at + size;
    uint8_t opcode = size ? pk_read_byte(in) : 0;
    if (opcode == DW_LNE_end_sequence)
        end_sequence(program);
    else if (opcode == DW_LNE_set_address)
        program->row.address = size > 8 ? pk_read_u64(in) : pk_read_u32(in);
    else if (opcode == DW_LNE_set_discriminator)
        program->row.discriminator = (uint32_t)pk_read_uleb(in);
    if (!in->failed)
        in->at = end;
}

static void advance(struct line_program *program, uint64_t steps)
{
    program->row.address += steps * program->header.address_step;
}

static void run_opcode(struct line_program *program, unsigned opcode)
{
    struct pk_cursor *in = &program->in;
    if (opcode >= program->header.opcode_base) {
        unsigned special = opcode - program->header.opcode_base;
        advance(program, special / program->header.line_range);
        program->row.line +=
            (uint32_t)program->header.line_base + special % program->header.line_range;
        add_row(program);
        return;
    }
    switch (opcode) {
    case 0:
        run_extended_opcode(program);
        break;
    case DW_LNS_copy:
        add_row(program);
        break;
    case DW_LNS_advance_pc:
        advance(program, pk_read_uleb(in));
        break;
    case DW_LNS_advance_line:
        program->row.line += (uint32_t)pk_read_sleb(in);
        break;
    case DW_LNS_const_add_pc:
        advance(program, (255U - program->header.opcode_base) / program->header.line_range);
        break;
    case DW_LNS_fixed_advance_pc:
        program->row.address += pk_read_byte(in);
        program->row.address += (uint64_t)pk_read_byte(in) << 8;
        break;
    default:
        for (unsigned i = 0; i < program->header.operand_counts[opcode - 1]; i++)
            pk_read_uleb(in);
    }
}

/* Functions that the linker folded into one have sequences for the same code. The first holds. */
static void join_sequences(struct line_program *program, pk_line_table *table)
{
    struct sequence *sequences = program->sequences.items;
    pk_sort(sequences, program->sequences.count, sizeof *sequences, pk_compare_starts);
    uint64_t reached = 0;
    for (size_t i = 0; i < program->sequences.count; i++) {
        const struct pk_line_row *rows = program->rows.items;
        for (size_t row = sequences[i].first;
             row < sequences[i].end && rows[row].address >= reached; row++) {
            *pk_vector_add(table) = rows[row];
            reached = rows[row].address;
        }
    }
}

struct pk_error *pk_line_table_read(pk_line_table *table, const struct pk_binary *binary,
                                    struct pk_text section, uint64_t offset)
{
    struct line_program program = {
        .in = pk_cursor_over(section.start, section.length, binary->file.path, ".debug_line"),
        .binary = binary,
        .row.line = 1,
    };
    pk_read_bytes(&program.in, offset);
    program.header = pk_line_header_read(&program.in);
    if (!program.in.failed)
        program.in.at = program.header.opcodes;
    while (!program.in.failed && pk_cursor_left(&program.in))
        run_opcode(&program, pk_read_byte(&program.in));
    join_sequences(&program, table);
    pk_vector_fini(&program.rows);
    pk_vector_fini(&program.sequences);
    return pk_cursor_error(&program.in);
}
