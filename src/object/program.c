#include "object/program.h"

#include "base/sort.h"

/* Completes FRAGMENT, which is code of the function or the part called NAME. */
static void add_fragment(struct pk_program *program, struct pk_text name,
                         struct pk_fragment fragment)
{
    fragment.function =
        pk_names_intern_verbatim(&program->functions, pk_canonical_name(name, program->naming));
    fragment.first = PK_NONE;
    *pk_vector_add(&program->fragments) = fragment;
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

/* A function whose lines cannot be counted has no entry, so that it gets no record at all. */
static struct pk_error *list_debug_functions(struct pk_program *program, struct pk_binary *binary,
                                             struct pk_log *log)
{
    PK_TRY(pk_debug_info_open(&program->debug, binary, program->naming, log));
    for (size_t i = 0; i < program->debug.ranges.count; i++) {
        const struct pk_function_range *range = &program->debug.ranges.items[i];
        add_fragment(program, range->name,
                     (struct pk_fragment){range->start, range->end, .origin = range->function,
                                          .is_entry = range->is_entry && !range->lacks_first_line});
    }
    link_fragments(program);
    return NULL;
}

static pk_probed_function_id described_as(const struct pk_probes *probes,
                                          const struct pk_symbol *symbol)
{
    return pk_probed_function_find(probes, pk_md5(pk_name_before_cloning(symbol->name)));
}

/*
 * A C++ constructor has aliases, and folded functions keep their symbols and their descriptors. The
 * alias to take is the one whose probes lie in the code.
 */
static const struct pk_symbol *choose_alias(const struct pk_probes *probes,
                                            struct pk_symbols aliases)
{
    const struct pk_symbol *best = aliases.items;
    for (size_t i = 0; aliases.count > 1 && i < aliases.count; i++) {
        const struct pk_symbol *alias = &aliases.items[i];
        pk_probed_function_id function = described_as(probes, alias);
        if (function == PK_NONE)
            continue;
        best = alias;
        for (size_t at = pk_probes_from(probes, alias->start);
             at < probes->probes.count && probes->probes.items[at].address < alias->end; at++)
            if (pk_outermost_function(probes, probes->probes.items[at].scope) == function)
                return alias;
    }
    return best;
}

/* Probes need no DWARF. */
static void list_symbols(struct pk_program *program)
{
    const struct pk_binary *binary = program->binary;
    for (size_t next = 0; next < binary->symbols.count;) {
        struct pk_symbols aliases = pk_symbols_at(binary, binary->symbols.items[next].start);
        const struct pk_symbol *symbol = choose_alias(&program->probes, aliases);
        next += aliases.count;
        uint64_t limit =
            next < binary->symbols.count ? binary->symbols.items[next].start : UINT64_MAX;
        if (symbol->start < symbol->end)
            add_fragment(program, symbol->name,
                         (struct pk_fragment){symbol->start, PK_MIN(symbol->end, limit),
                                              .origin = described_as(&program->probes, symbol),
                                              .is_entry = pk_is_entry_symbol(symbol->name)});
    }
    link_fragments(program);
}

struct pk_error *pk_program_open(struct pk_program *program, struct pk_binary *binary,
                                 struct pk_program_options options, struct pk_log *log)
{
    *program = (struct pk_program){.binary = binary, .naming = options.naming};
    PK_TRY(pk_check_machine(binary));
    struct pk_probe_sections sections = pk_probe_sections_of(binary);
    program->uses_probes =
        !options.lines_only && sections.probes.length && sections.descriptors.length;
    if (!program->uses_probes)
        return list_debug_functions(program, binary, log);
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
    size_t probe = pk_probes_from(&program->probes, fragment->end);
    for (pk_insn insn = end, range_end = end - 1; insn-- > fragment->first;) {
        enum pk_instruction_kind kind = pk_insn_kind(program, insn);
        if (kind == PK_INSTRUCTION_CALL || kind == PK_INSTRUCTION_RETURN ||
            kind == PK_INSTRUCTION_JUMP)
            range_end = insn;
        while (probe && program->probes.probes.items[probe - 1].address >=
                            program->instructions.items[insn].address)
            probe--;
        program->insns.items[insn] = (struct pk_insn_info){id, range_end, (uint32_t)probe};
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
    span.first = span.end = program->insns.items[first].first_probe;
    while (span.end < probes->probes.count &&
           probes->probes.items[span.end].address <= program->instructions.items[last].address)
        span.end++;
    return span;
}
