#include "object/program.h"

#include "base/sort.h"

static void add_fragment(struct pk_program *program, uint64_t start, uint64_t end,
                         struct pk_text name, bool is_entry)
{
    *pk_vector_add(&program->fragments) =
        (struct pk_fragment){.start = start,
                             .end = end,
                             .function = pk_names_intern_verbatim(&program->functions, name),
                             .is_entry = is_entry,
                             .first = PK_NONE};
}

static void link_fragments(struct pk_program *program)
{
    struct pk_fragment *fragments = program->fragments.items;
    pk_fragment_id *firsts = pk_alloc(pk_names_count(&program->functions), sizeof *firsts);
    pk_name known = 0;
    for (pk_fragment_id i = 0; i < program->fragments.count; i++) {
        pk_name function = fragments[i].function;
        if (function == known) {
            firsts[known++] = fragments[i].next = i;
            continue;
        }
        fragments[i].next = fragments[firsts[function]].next;
        fragments[firsts[function]].next = i;
    }
    free(firsts);
}

/* Among the fragments of a split or cloned function, the entry is the one whose symbol has the
 * function's name. */
static void find_entries(struct pk_program *program)
{
    const struct pk_binary *binary = program->binary;
    for (pk_fragment_id i = 0; i < program->fragments.count; i++)
        program->fragments.items[i].is_entry = program->fragments.items[i].next == i;
    for (size_t i = 0; i < binary->symbols.count; i++) {
        pk_fragment_id id = pk_fragment_at(program, binary->symbols.items[i].start);
        if (id == PK_NONE)
            continue;
        struct pk_fragment *fragment = &program->fragments.items[id];
        fragment->is_entry |= pk_text_equal(pk_canonical_name(binary->symbols.items[i].name),
                                            pk_name_text(&program->functions, fragment->function));
    }
}

static struct pk_error *list_debug_functions(struct pk_program *program, struct pk_log *log)
{
    PK_TRY(pk_debug_info_open(&program->debug, program->binary, log));
    for (size_t i = 0; i < program->debug.ranges.count; i++) {
        const struct pk_function_range *range = &program->debug.ranges.items[i];
        add_fragment(program, range->start, range->end, range->name, false);
    }
    link_fragments(program);
    find_entries(program);
    return NULL;
}

/* The function that a symbol belongs to, if it is a block section such as "f.cold". */
static struct pk_text whole_function(struct pk_text symbol)
{
    static const char *const marks[] = {".cold", ".eh", ".__part."};
    for (size_t i = 0; i < PK_COUNT(marks); i++) {
        const char *mark = pk_text_find(symbol, marks[i]);
        if (mark)
            symbol = pk_text_between(symbol.start, mark);
    }
    return symbol;
}

/*
 * Probes need no DWARF. Of the aliases of a function, such as a C++ constructor has, the one that
 * its probes name is taken.
 */
static void list_symbols(struct pk_program *program)
{
    const struct pk_binary *binary = program->binary;
    const struct pk_symbol *symbol = binary->symbols.items, *end = symbol + binary->symbols.count;
    while (symbol < end) {
        const struct pk_symbol *best = symbol;
        for (symbol++; symbol < end && symbol->start == best->start; symbol++)
            if (pk_probed_function_find(&program->probes,
                                        pk_md5(pk_canonical_name(symbol->name))) != PK_NONE)
                best = symbol;
        struct pk_text name = whole_function(best->name);
        if (best->start < best->end && name.length)
            add_fragment(program, best->start,
                         symbol < end ? PK_MIN(best->end, symbol->start) : best->end,
                         pk_canonical_name(name), name.length == best->name.length);
    }
    link_fragments(program);
}

struct pk_error *pk_program_open(struct pk_program *program, const struct pk_binary *binary,
                                 bool lines_only, struct pk_log *log)
{
    *program = (struct pk_program){.binary = binary};
    PK_TRY(pk_check_machine(binary));
    struct pk_probe_sections sections = pk_probe_sections_of(binary);
    program->uses_probes = !lines_only && sections.probes.length && sections.descriptors.length;
    if (!program->uses_probes)
        return list_debug_functions(program, log);
    PK_TRY(pk_probes_decode(&program->probes, &sections));
    list_symbols(program);
    if (!program->probes.probes.count || !program->fragments.count)
        return pk_fail("%s: its pseudo probes cannot be placed without the symbol table; give the "
                       "unstripped binary, or name its debug file with --debug-binary",
                       binary->file.path);
    return NULL;
}

void pk_program_close(struct pk_program *program)
{
    pk_probes_fini(&program->probes);
    pk_debug_info_close(&program->debug);
    pk_names_fini(&program->functions);
    pk_vector_fini(&program->fragments);
    pk_vector_fini(&program->instructions);
    pk_vector_fini(&program->insns);
}

pk_fragment_id pk_fragment_at(const struct pk_program *program, uint64_t address)
{
    uint32_t count = (uint32_t)pk_count_up_to(&program->fragments, address);
    return count && address < program->fragments.items[count - 1].end ? count - 1 : PK_NONE;
}

void pk_fragment_decode(struct pk_program *program, pk_fragment_id id)
{
    struct pk_fragment *fragment = &program->fragments.items[id];
    if (fragment->first != PK_NONE)
        return;
    fragment->first = (pk_insn)program->instructions.count;
    pk_disassemble(program->binary, fragment->start, fragment->end, &program->instructions);
    pk_insn end = (pk_insn)program->instructions.count;
    fragment->insn_count = end - fragment->first;
    pk_vector_reserve(&program->insns, fragment->insn_count);
    program->insns.count = end;
    for (pk_insn insn = end, range_end = end - 1; insn-- > fragment->first;) {
        enum pk_instruction_kind kind = pk_insn_kind(program, insn);
        if (kind == PK_INSTRUCTION_CALL || kind == PK_INSTRUCTION_RETURN ||
            kind == PK_INSTRUCTION_JUMP)
            range_end = insn;
        program->insns.items[insn] = (struct pk_insn_info){id, range_end};
    }
}

void pk_fragment_forget(struct pk_program *program, pk_fragment_id id)
{
    struct pk_fragment *fragment = &program->fragments.items[id];
    assert(fragment->first + fragment->insn_count == program->insns.count);
    program->instructions.count = program->insns.count = fragment->first;
    fragment->first = PK_NONE;
    fragment->insn_count = 0;
}

pk_insn pk_insn_around(struct pk_program *program, uint64_t address)
{
    pk_fragment_id id = pk_fragment_at(program, address);
    if (id == PK_NONE)
        return PK_NONE;
    pk_fragment_decode(program, id);
    const struct pk_fragment *fragment = &program->fragments.items[id];
    if (!fragment->insn_count)
        return PK_NONE;
    return fragment->first - 1 +
           (pk_insn)pk_count_below(&address, &program->instructions.items[fragment->first],
                                   fragment->insn_count, sizeof(struct pk_instruction),
                                   pk_compare_start_to_limit);
}

pk_insn pk_insn_at(struct pk_program *program, uint64_t address)
{
    pk_insn insn = pk_insn_around(program, address);
    return insn != PK_NONE && program->instructions.items[insn].address == address ? insn : PK_NONE;
}

pk_insn pk_call_before(struct pk_program *program, uint64_t address)
{
    pk_insn insn = pk_insn_around(program, address - 1);
    if (pk_insn_kind(program, insn) != PK_INSTRUCTION_CALL)
        return PK_NONE;
    const struct pk_instruction *call = &program->instructions.items[insn];
    return call->address + call->size == address ? insn : PK_NONE;
}

struct pk_probe_span pk_probes_between(const struct pk_program *program, pk_insn first,
                                       pk_insn last)
{
    const struct pk_probes *probes = &program->probes;
    struct pk_probe_span span;
    span.first = span.end = pk_probes_from(probes, program->instructions.items[first].address);
    while (span.end < probes->probes.count &&
           probes->probes.items[span.end].address <= program->instructions.items[last].address)
        span.end++;
    return span;
}
