#include "bolt/functions.h"

#include "base/sort.h"
#include "names/names.h"
#include "object/eh_frame.h"
#include "object/plt.h"
#include "object/symbol_table.h"

/* A number for each name, which starts as 0. */
struct tally {
    struct pk_names names;
    PK_VECTOR(uint32_t) numbers;
};

static uint32_t *number_of(struct tally *tally, struct pk_text text)
{
    pk_name name = pk_names_intern_verbatim(&tally->names, text);
    if (name == tally->numbers.count)
        *pk_vector_add(&tally->numbers) = 0;
    return pk_vector_at(&tally->numbers, name);
}

static void tally_fini(struct tally *tally)
{
    pk_names_fini(&tally->names);
    pk_vector_fini(&tally->numbers);
}

PK_ORDER(compare_symbols, struct pk_table_symbol,
         PK_THEN(PK_RISING(start),
                 PK_COMPARE(a->type != PK_FUNCTION_SYMBOL, b->type != PK_FUNCTION_SYMBOL)));

/* The function that starts last at or before ADDRESS, among the first COUNT; or NULL. */
static struct pk_bolt_function *last_up_to(const struct pk_bolt_functions *functions, size_t count,
                                           uint64_t address)
{
    count = pk_count_below(&address, functions->list.items, count, sizeof *functions->list.items,
                           pk_compare_start_to_limit);
    return count ? pk_vector_at(&functions->list, count - 1) : NULL;
}

/* Assembly may give a function no size. Its local labels then still belong to it. */
static bool is_within(const struct pk_bolt_function *function, const struct pk_code *code,
                      const struct pk_table_symbol *symbol)
{
    if (function->code.start < function->code.end)
        return symbol->start < function->code.end;
    return function->code.start >= code->start && symbol->is_local &&
           symbol->type == PK_UNTYPED_SYMBOL;
}

static void add_symbol(struct pk_bolt_functions *functions, const struct pk_code *code,
                       const struct pk_table_symbol *symbol, uint32_t local_number)
{
    struct pk_bolt_function *last = functions->list.count ? pk_vector_last(&functions->list) : NULL;
    uint64_t end = symbol->start + PK_MIN(symbol->size, code->end - symbol->start);
    if (last && last->code.start == symbol->start)
        last->code.end = PK_MAX(last->code.end, end);
    else if (last && is_within(last, code, symbol))
        *pk_vector_add(&functions->inner_symbols) = symbol->start;
    else
        *pk_vector_add(&functions->list) = (struct pk_bolt_function){
            .code = {symbol->start, end}, .name = symbol->name, .local_number = local_number};
}

/* Data takes part in the numbering of locals. */
static void add_symbols(struct pk_bolt_functions *functions, const struct pk_binary *binary)
{
    pk_symbol_table symbols = {0};
    pk_read_symbol_table(binary, &symbols);
    pk_sort(symbols.items, symbols.count, sizeof *symbols.items, compare_symbols);
    struct tally locals = {0};
    for (size_t i = 0; i < symbols.count; i++) {
        const struct pk_table_symbol *symbol = &symbols.items[i];
        uint32_t local_number = symbol->is_local ? ++*number_of(&locals, symbol->name) : 0;
        const struct pk_code *code = pk_binary_code_at(binary, symbol->start);
        if (code && !code->is_stubs && !symbol->is_thread_local)
            add_symbol(functions, code, symbol, local_number);
    }
    tally_fini(&locals);
    pk_vector_fini(&symbols);
}

/* Of the functions at one address, the first that was added stays. */
static void sort_functions(struct pk_bolt_functions *functions)
{
    functions->list.count = pk_sort_distinct(functions->list.items, functions->list.count,
                                             sizeof *functions->list.items, pk_compare_starts);
}

static void add_plt(struct pk_bolt_functions *functions, const struct pk_binary *binary)
{
    static const char *const SECTIONS[] = {".plt", ".plt.got", ".plt.sec"};
    pk_plt_entries entries = {0};
    pk_read_plt(binary, &entries);
    for (size_t i = 0, known = functions->list.count; i < entries.count; i++) {
        const struct pk_plt_entry *entry = &entries.items[i];
        struct pk_bolt_function function = {.name = entry->name};
        if (!entry->name.length) {
            const struct pk_bolt_function *resolver = last_up_to(functions, known, entry->resolver);
            if (!resolver || resolver->code.start != entry->resolver)
                continue;
            function = *resolver;
        }
        function.code = (struct pk_extent){entry->start, entry->start};
        function.origin = PK_FROM_PLT_ENTRY;
        *pk_vector_add(&functions->list) = function;
    }
    pk_vector_fini(&entries);
    for (size_t i = 0; i < PK_COUNT(SECTIONS); i++) {
        uint64_t start = pk_binary_section_range(binary, SECTIONS[i]).start;
        if (start && pk_binary_code_at(binary, start))
            *pk_vector_add(&functions->list) =
                (struct pk_bolt_function){.code = {start, start},
                                          .origin = PK_FROM_PLT_SECTION,
                                          .name = pk_text_of(SECTIONS[i])};
    }
    sort_functions(functions);
}

static struct pk_error *add_fdes(struct pk_bolt_functions *functions,
                                 const struct pk_binary *binary)
{
    pk_extents fdes = {0};
    struct pk_error *error =
        pk_read_fdes(pk_binary_section(binary, ".eh_frame"),
                     pk_binary_section_range(binary, ".eh_frame").start, binary->file.path, &fdes);
    for (size_t i = 0, known = functions->list.count; i < fdes.count; i++) {
        struct pk_extent fde = fdes.items[i];
        const struct pk_code *code = pk_binary_code_at(binary, fde.start);
        if (!code || code->is_stubs)
            continue;
        struct pk_bolt_function *before = last_up_to(functions, known, fde.start);
        if (before && before->code.start == fde.start)
            before->code.end = PK_MAX(before->code.end, fde.end);
        else if (!before || before->code.end <= fde.start)
            *pk_vector_add(&functions->list) =
                (struct pk_bolt_function){.code = fde, .origin = PK_FROM_FDE};
    }
    pk_vector_fini(&fdes);
    sort_functions(functions);
    return error;
}

static void set_limits(struct pk_bolt_functions *functions, const struct pk_binary *binary)
{
    for (size_t i = 0; i < functions->list.count; i++) {
        struct pk_bolt_function *function = &functions->list.items[i];
        const struct pk_code *code = pk_binary_code_at(binary, function->code.start);
        assert(code);
        function->limit = code->end;
        if (i + 1 < functions->list.count)
            function->limit = PK_MIN(function->limit, function[1].code.start);
        if (function->code.end == function->code.start || function->code.end > function->limit)
            function->code.end = function->limit;
    }
}

/* Empty unless NAME is that of a cold part, such as "parse.cold" or "parse.cold.1". */
static struct pk_text parent_name(struct pk_text name)
{
    const char *suffix = name.length ? pk_text_find(name, ".cold") : NULL;
    return suffix ? pk_text_between(name.start, suffix) : (struct pk_text){0};
}

static void join_ring(struct pk_bolt_functions *functions, uint32_t member, uint32_t newcomer)
{
    functions->list.items[newcomer].next_part = functions->list.items[member].next_part;
    functions->list.items[member].next_part = newcomer;
}

/* Locals of one name share a ring. That costs only time, since none of them jumps into another. */
static void link_parts(struct pk_bolt_functions *functions)
{
    struct tally rings = {0}; /* by the parent's name: a member's index, plus 1 */
    for (uint32_t i = 0; i < functions->list.count; i++) {
        functions->list.items[i].next_part = i;
        struct pk_text parent = parent_name(functions->list.items[i].name);
        if (!parent.length)
            continue;
        uint32_t *ring = number_of(&rings, parent);
        if (*ring)
            join_ring(functions, *ring - 1, i);
        *ring = i + 1;
    }
    for (uint32_t i = 0; rings.numbers.count && i < functions->list.count; i++) {
        if (functions->list.items[i].origin != PK_FROM_SYMBOL)
            continue;
        pk_name name = pk_names_find(&rings.names, functions->list.items[i].name);
        if (name != PK_NONE)
            join_ring(functions, rings.numbers.items[name] - 1, i);
    }
    tally_fini(&rings);
}

struct pk_error *pk_bolt_functions_read(struct pk_bolt_functions *functions,
                                        const struct pk_binary *binary)
{
    add_symbols(functions, binary);
    add_plt(functions, binary);
    PK_TRY(add_fdes(functions, binary));
    set_limits(functions, binary);
    link_parts(functions);
    return NULL;
}

void pk_bolt_functions_fini(struct pk_bolt_functions *functions)
{
    pk_vector_fini(&functions->list);
    pk_vector_fini(&functions->inner_symbols);
}

uint32_t pk_bolt_function_at(const struct pk_bolt_functions *functions, uint64_t address)
{
    const struct pk_bolt_function *function = last_up_to(functions, functions->list.count, address);
    return function && address < function->limit ? (uint32_t)(function - functions->list.items)
                                                 : PK_NONE;
}

void pk_put_bolt_name(struct pk_buffer *buffer, const struct pk_bolt_function *function)
{
    if (function->origin == PK_FROM_FDE)
        pk_put_format(buffer, "__BOLT_FDE_FUNCat%" PRIx64, function->code.start);
    if (function->origin == PK_FROM_PLT_SECTION)
        pk_put_string(buffer, "__BOLT_PSEUDO_");
    for (size_t i = 0; i < function->name.length; i++) {
        char c = function->name.start[i];
        if (c == ' ' || c == '\\')
            pk_put_char(buffer, '\\');
        pk_put_char(buffer, c);
    }
    if (function->local_number)
        pk_put_format(buffer, "/%" PRIu32, function->local_number);
    if (function->origin == PK_FROM_PLT_ENTRY)
        pk_put_string(buffer, "@PLT");
}
