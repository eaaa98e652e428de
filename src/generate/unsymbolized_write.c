#include "address/flow.h"
#include "generate/call_paths.h"
#include "generate/unsymbolized.h"
#include "names/spelling.h"

uint64_t pk_unsymbolized_base(const struct pk_binary *binary,
                              const struct pk_generate_options *options)
{
    if (!options->uses_offsets || !binary->segments.count)
        return 0;
    if (options->counts_from_first_segment)
        return binary->nonzero_load_page; /* llvm-profgen passes over a segment at 0 */
    uint64_t start = binary->segments.items->address;
    return start - start % PK_ELF_PAGE_BYTES;
}

/* Each key is a context's name, and two addresses. */
struct lists {
    struct pk_counts ranges, branches;
};

/* Appends the items of CONTEXT, which start at *NEXT in the sorted COUNTS. */
static void put_list(struct pk_buffer *out, const struct pk_counts *counts, size_t *next,
                     pk_name context, const char *indent, const char *separator, uint64_t base)
{
    size_t end = *next;
    while (end < counts->count && counts->items[end].key[0] == context)
        end++;
    pk_put_format(out, "%s%zu\n", indent, end - *next);
    for (; *next < end; ++*next) {
        const struct pk_count *item = &counts->items[*next];
        pk_put_format(out, "%s%" PRIx64 "%s%" PRIx64 ":%" PRIu64 "\n", indent, item->key[1] - base,
                      separator, item->key[2] - base, item->count);
    }
}

/* CONTEXTS is NULL if there are none. Releases LISTS. */
static void put_lists(struct pk_buffer *out, struct lists *lists, const struct pk_names *contexts,
                      uint64_t base)
{
    pk_counts_sort(&lists->ranges);
    pk_counts_sort(&lists->branches);
    size_t range = 0, branch = 0;
    for (pk_name context = 0; context < (contexts ? pk_names_count(contexts) : 1); context++) {
        if (contexts)
            pk_put_format(out, "[%s]\n", pk_name_text(contexts, context).start);
        put_list(out, &lists->ranges, &range, context, contexts ? "  " : "", "-", base);
        put_list(out, &lists->branches, &branch, context, contexts ? "  " : "", "->", base);
    }
    pk_counts_fini(&lists->ranges);
    pk_counts_fini(&lists->branches);
}

/* The PLT counts as outside. */
static bool is_own_code(const struct pk_binary *binary, uint64_t address)
{
    const struct pk_code *code = pk_binary_code_at(binary, address);
    return code && !code->is_stubs;
}

static bool runs_straight(const struct pk_binary *binary, uint64_t address, uint64_t end)
{
    while (address < end) {
        struct pk_instruction instruction = pk_instruction_at(binary, address);
        if (instruction.kind != PK_INSTRUCTION_PLAIN && instruction.kind != PK_INSTRUCTION_BRANCH)
            return false;
        address += instruction.size;
    }
    return address == end;
}

void pk_put_unsymbolized_traces(struct pk_buffer *out, const struct pk_binary *binary,
                                const struct pk_counts *traces, uint64_t base)
{
    struct lists lists = {0};
    for (size_t i = 0; i < traces->count; i++) {
        const struct pk_count *trace = &traces->items[i];
        uint64_t from = trace->key[PK_FROM], to = trace->key[PK_TO], end = trace->key[PK_END];
        if (!is_own_code(binary, to))
            continue;
        if (from != PK_NO_ADDRESS)
            pk_counts_add(&lists.branches, 0,
                          is_own_code(binary, from) ? from : PK_UNSYMBOLIZED_EXTERNAL, to,
                          trace->count);
        if (is_own_code(binary, end) && runs_straight(binary, to, end))
            pk_counts_add(&lists.ranges, 0, to, end, trace->count);
    }
    put_lists(out, &lists, NULL, base);
}

struct context_writer {
    struct pk_symbolizer *symbolizer;
    const struct pk_program *program;
    const pk_stack_trie *stacks;
    uint64_t base;

    struct pk_call_paths *paths; /* only with lines */
    struct pk_contexts contexts;
    struct pk_counts known; /* by stack (probes) or context (lines): its name plus one */
    struct pk_names names;  /* of the contexts, as the file spells them */
    struct pk_buffer spelling;
    pk_calls calls;
    struct lists lists;
};

static uint64_t address_of(const struct context_writer *writer, pk_insn insn)
{
    return insn == PK_NONE ? PK_UNSYMBOLIZED_EXTERNAL
                           : writer->program->instructions.items[insn].address;
}

static void spell_stack(struct context_writer *writer, pk_stack stack)
{
    pk_list_calls(&writer->calls, writer->stacks, stack);
    for (size_t i = 0; i < writer->calls.count; i++)
        pk_put_format(&writer->spelling, "%s0x%" PRIx64, i ? PK_FRAME_SEPARATOR : "",
                      address_of(writer, writer->calls.items[i]) - writer->base);
}

/* The name of the context in which INSN ran under STACK. */
static pk_name name_context(struct context_writer *writer, pk_stack stack, pk_insn insn)
{
    uint32_t id = stack;
    if (writer->paths) {
        pk_scope scope = pk_symbolize_insn(writer->symbolizer, insn).scope;
        id = scope == PK_NONE
                 ? PK_NONE
                 : pk_context_of_scope(writer->paths, pk_call_path_to(writer->paths, stack, insn),
                                       scope);
    }
    const struct pk_count *known = pk_counts_find(&writer->known, id, 0, 0);
    if (known)
        return (pk_name)(known->count - 1);
    writer->spelling.size = 0;
    if (!writer->paths)
        spell_stack(writer, stack);
    else if (id != PK_NONE)
        pk_spell_context(&writer->spelling,
                         &(struct pk_speller){.names = writer->symbolizer->names},
                         &writer->contexts, id, false);
    pk_name name =
        pk_names_intern_verbatim(&writer->names, pk_text_of(pk_buffer_string(&writer->spelling)));
    pk_counts_add(&writer->known, id, 0, 0, name + 1);
    return name;
}

/* With lines, a range is cut wherever an inlinee begins or ends. */
static void add_range(struct context_writer *writer, const struct pk_stack_count *range)
{
    for (pk_insn first = range->insns.first, last; first <= range->insns.last; first = last + 1) {
        last = writer->paths ? pk_end_of_scope(writer->symbolizer, first, range->insns.last)
                             : range->insns.last;
        pk_counts_add(&writer->lists.ranges, name_context(writer, range->stack, first),
                      address_of(writer, first), address_of(writer, last), range->count);
    }
}

static void rename_contexts(struct pk_counts *counts, const pk_name *map)
{
    pk_counts_sort(counts);
    struct pk_counts renamed = {0};
    for (size_t i = 0; i < counts->count; i++) {
        const uint64_t *key = counts->items[i].key;
        pk_counts_add(&renamed, map[key[0]], key[1], key[2], counts->items[i].count);
    }
    pk_counts_fini(counts);
    *counts = renamed;
}

void pk_put_unsymbolized_contexts(struct pk_buffer *out, struct pk_symbolizer *symbolizer,
                                  const struct pk_stack_counts *stack_counts,
                                  const struct pk_context_options *options, uint64_t base)
{
    struct context_writer writer = {symbolizer, symbolizer->program, &stack_counts->stacks,
                                    .base = base};
    if (!writer.program->uses_probes)
        writer.paths = pk_call_paths_new(symbolizer, stack_counts, options, &writer.contexts);
    for (size_t i = 0; i < stack_counts->ranges.count; i++)
        add_range(&writer, &stack_counts->ranges.items[i]);
    for (size_t i = 0; i < stack_counts->calls.count; i++) {
        const struct pk_stack_count *branch = &stack_counts->calls.items[i];
        pk_counts_add(&writer.lists.branches,
                      name_context(&writer, branch->stack, branch->insns.first),
                      address_of(&writer, branch->insns.first),
                      address_of(&writer, branch->insns.last), branch->count);
    }
    pk_name *map = pk_names_sort(&writer.names, 1);
    if (map) {
        rename_contexts(&writer.lists.ranges, map);
        rename_contexts(&writer.lists.branches, map);
    }
    put_lists(out, &writer.lists, &writer.names, base);

    free(map);
    if (writer.paths)
        pk_call_paths_free(writer.paths);
    pk_contexts_fini(&writer.contexts);
    pk_counts_fini(&writer.known);
    pk_names_fini(&writer.names);
    pk_buffer_fini(&writer.spelling);
    pk_vector_fini(&writer.calls);
}
