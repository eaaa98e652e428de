#include "object/line_table.h"

#include <dwarf.h>

#include "base/sort.h"
#include "object/line_header.h"

/* The rows [first, end) of a table. */
struct pk_sequence_place {
    uint64_t start;
    size_t first, end;
};

struct line_program {
    struct pk_cursor in;
    const struct pk_binary *binary;
    struct pk_line_header header;

    struct pk_line_table *table;
    struct pk_line_row row;
    size_t sequence_start; /* among the rows */
};

/* Drops the rows of the open sequence from ADDRESS on. They would describe no code. */
static void drop_rows_from(struct line_program *program, uint64_t address)
{
    struct pk_line_table *table = program->table;
    while (table->rows.count > program->sequence_start &&
           pk_vector_last(&table->rows)->address >= address)
        table->rows.count--;
}

static void add_row(struct line_program *program)
{
    if (program->row.address < UINT64_MAX)
        drop_rows_from(program, program->row.address + 1);
    *pk_vector_add(&program->table->rows) = program->row;
    program->row.discriminator = 0;
}

static void end_sequence(struct line_program *program)
{
    struct pk_line_table *table = program->table;
    program->row.line = program->row.discriminator = 0;
    add_row(program);
    uint64_t start = table->rows.items[program->sequence_start].address;
    /* A linker moves what it discards to 0 or -1. */
    if (start < program->row.address && pk_binary_code_at(program->binary, start))
        *pk_vector_add(&table->sequences) =
            (struct pk_sequence_place){start, program->sequence_start, table->rows.count};
    else
        table->rows.count = program->sequence_start;
    program->sequence_start = table->rows.count;
    program->row = (struct pk_line_row){.line = 1};
}

/* This also starts the views of the address again, as at a function that follows without a gap. */
static void set_address(struct line_program *program, uint64_t address)
{
    program->row.address = address;
    drop_rows_from(program, address);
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
        set_address(program, size > 8 ? pk_read_u64(in) : pk_read_u32(in));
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

struct pk_error *pk_line_table_read(struct pk_line_table *table, const struct pk_binary *binary,
                                    struct pk_text section, uint64_t offset)
{
    struct line_program program = {
        .in = pk_cursor_over(section.start, section.length, binary->file.path, ".debug_line"),
        .binary = binary,
        .table = table,
        .row.line = 1,
    };
    pk_read_bytes(&program.in, offset);
    program.header = pk_line_header_read(&program.in);
    if (!program.in.failed)
        program.in.at = program.header.opcodes;
    while (!program.in.failed && pk_cursor_left(&program.in))
        run_opcode(&program, pk_read_byte(&program.in));
    pk_sort(table->sequences.items, table->sequences.count, sizeof *table->sequences.items,
            pk_compare_starts);
    return pk_cursor_error(&program.in);
}

void pk_line_table_fini(struct pk_line_table *table)
{
    pk_vector_fini(&table->rows);
    pk_vector_fini(&table->sequences);
}

struct pk_line_sequence pk_line_sequence_at(const struct pk_line_table *table, uint64_t address,
                                            uint32_t first_line)
{
    const struct pk_sequence_place *places = table->sequences.items;
    struct pk_line_sequence best = {0};
    size_t count = pk_count_up_to(&table->sequences, address);
    for (size_t i = count; i-- && places[i].start == places[count - 1].start;) {
        const struct pk_line_row *rows = &table->rows.items[places[i].first];
        if (address < table->rows.items[places[i].end - 1].address &&
            (!best.count || rows->line - first_line <= best.items->line - first_line))
            best = (struct pk_line_sequence){rows, places[i].end - places[i].first};
    }
    return best;
}

const struct pk_line_row *pk_line_row_at(struct pk_line_sequence sequence, uint64_t address)
{
    size_t count = pk_count_up_to(&sequence, address);
    return count ? &sequence.items[count - 1] : NULL;
}

uint32_t pk_line_of_view(struct pk_line_sequence sequence, uint64_t address, uint64_t view)
{
    size_t first = address ? pk_count_up_to(&sequence, address - 1) : 0;
    return view < pk_count_up_to(&sequence, address) - first ? sequence.items[first + view].line
                                                             : 0;
}
