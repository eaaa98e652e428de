#include "object/subprograms.h"

#include <dwarf.h>

#include "base/sort.h"
#include "names/names.h"

/* The name that a symbol has given to a function, for the inlined copies of that function. */
struct pk_origin_name {
    uint64_t key; /* the address of the entry that all the copies refer to */
    struct pk_text name;
};

struct span {
    uint64_t start, end;
};

struct lister {
    struct pk_subprograms *subprograms;
    pk_function_ranges *ranges;
    const struct pk_binary *binary;
    bool is_damaged;

    /* Of the unit in hand. */
    pk_unit_id unit;
    enum pk_producer producer;
    PK_VECTOR(struct span) live; /* its code */
    uint64_t discarded_end;      /* where the longest of its discarded sections would end */
};

static struct pk_text text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    const char *text = dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
    return pk_text_of(text ? text : "");
}

static struct pk_text linkage_name_of(Dwarf_Die *die)
{
    struct pk_text name = text_of(die, DW_AT_linkage_name);
    return name.length ? name : text_of(die, DW_AT_MIPS_linkage_name);
}

enum pk_producer pk_producer_of(const struct pk_unit *unit)
{
    Dwarf_Die root = unit->root;
    if (dwarf_srclang(&root) == DW_LANG_Mips_Assembler)
        return PK_ASSEMBLER;
    struct pk_text producer = text_of(&root, DW_AT_producer);
    return pk_text_find(producer, "rustc")        ? PK_RUSTC
           : pk_text_starts_with(producer, "GNU") ? PK_GCC
                                                  : PK_CLANG;
}

/* Whether the unit that declares DIE gives definitions a first line, judged by its first DIEs. */
static bool unit_gives_first_lines(Dwarf_Die *die)
{
    enum { ENOUGH = 32 };
    Dwarf_Attribute attribute;
    Dwarf_Die origin = *die, unit, child;
    dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin);
    int status = dwarf_diecu(&origin, &unit, NULL, NULL) ? dwarf_child(&unit, &child) : -1;
    for (int i = 0; status == 0 && i < ENOUGH; i++, status = dwarf_siblingof(&child, &child))
        if (dwarf_hasattr(&child, DW_AT_decl_line) && !dwarf_hasattr(&child, DW_AT_declaration))
            return true;
    return false;
}

/*
 * With line tables alone, LLVM gives a function nothing but its source name. With more, it omits
 * the first line only if that is 0, and then counts offsets from 0 itself. But blocks that it moves
 * to a function of their own also get line 0, though their offsets count from the original's line.
 */
bool pk_llvm_gives_first_line(Dwarf_Die *die)
{
    if (!die->addr)
        return false;
    if (dwarf_hasattr_integrate(die, DW_AT_decl_line))
        return true;
    struct pk_text name = linkage_name_of(die);
    return name.length ? pk_is_entry_symbol(name) : unit_gives_first_lines(die);
}

/* 0 if DIE is not a copy of a function that is described elsewhere. */
static uint64_t origin_of(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    return dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin)
               ? (uintptr_t)origin.addr
               : 0;
}

struct pk_text pk_inlinee_name(const struct pk_subprograms *subprograms, Dwarf_Die *die)
{
    struct pk_text name = linkage_name_of(die);
    if (name.length)
        return name;
    uint64_t origin = origin_of(die);
    uint32_t id = pk_table_find(&subprograms->origin_names, &origin);
    return id != PK_NONE ? subprograms->origin_names.items[id].name : text_of(die, DW_AT_name);
}

/* GCC describes a constructor as C4 and a destructor as D4, but compiles them as C2 and D2. */
static bool is_variant_of(struct pk_text symbol, struct pk_text unified)
{
    if (symbol.length != unified.length)
        return false;
    size_t at = 0;
    while (at < symbol.length && symbol.start[at] == unified.start[at])
        at++;
    return at && at < symbol.length && unified.start[at] == '4' && symbol.start[at] == '2' &&
           memcmp(symbol.start + at + 1, unified.start + at + 1, symbol.length - at - 1) == 0;
}

/* How well SYMBOL names a function that DWARF knows only as NAME. 0 is not at all. */
static int fitness(struct pk_text symbol, struct pk_text name)
{
    if (pk_text_equal(symbol, name))
        return 4;
    if (pk_text_has_prefix(symbol, name) && symbol.start[name.length] == '.')
        return 3;
    if (!pk_text_starts_with(symbol, "_Z") && !pk_text_starts_with(symbol, "_R"))
        return 0;
    return memmem(symbol.start, symbol.length, name.start, name.length) ? 2 : 1;
}

/*
 * GCC gives no linkage name to a function that is local to its file, and all lambdas have the one
 * source name "operator()". Only a symbol tells them apart. Folded functions have several.
 */
static struct pk_text name_of_function(const struct lister *lister, Dwarf_Die *die, uint64_t entry)
{
    struct pk_text linkage_name = linkage_name_of(die);
    if (linkage_name.length && lister->producer != PK_GCC)
        return linkage_name;
    struct pk_symbols aliases = pk_symbols_at(lister->binary, entry);
    struct pk_text name = linkage_name.length ? linkage_name : text_of(die, DW_AT_name),
                   best = name;
    int best_fitness = 0;
    for (size_t i = 0; i < aliases.count; i++) {
        struct pk_text symbol = pk_name_before_cloning(aliases.items[i].name);
        int fit = linkage_name.length ? is_variant_of(symbol, name) : fitness(symbol, name);
        if (fit > best_fitness) {
            best = symbol;
            best_fitness = fit;
        }
    }
    return best;
}

/*
 * Most linkers move discarded code to an address outside the program. gold moves a whole section to
 * 0, so a function further into that section may seem to lie on live code.
 */
static bool is_live(const struct lister *lister, struct span range)
{
    if (range.start >= range.end || !pk_binary_code_at(lister->binary, range.start))
        return false;
    if (range.start >= lister->discarded_end)
        return true;
    size_t count = pk_count_up_to(&lister->live, range.start);
    if (!count || range.end > lister->live.items[count - 1].end)
        return false;
    struct pk_symbols aliases = pk_symbols_at(lister->binary, range.start);
    for (size_t i = 0; i < aliases.count; i++)
        if (aliases.items[i].end == range.end)
            return true;
    return !lister->binary->has_symbol_table;
}

/* Without a symbol to say otherwise, the range that DWARF lists first is the entry. */
static bool is_entry(const struct pk_binary *binary, uint64_t start, bool is_first)
{
    struct pk_symbols aliases = pk_symbols_at(binary, start);
    for (size_t i = 0; i < aliases.count; i++)
        if (pk_is_entry_symbol(aliases.items[i].name))
            return true;
    return is_first && !aliases.count;
}

static void add_function(struct lister *lister, Dwarf_Die *die)
{
    struct pk_subprograms *subprograms = lister->subprograms;
    struct pk_compiled_function function = {.die = *die, .unit = lister->unit};
    struct span span;
    Dwarf_Addr base;
    ptrdiff_t at = 0;
    while ((at = dwarf_ranges(die, at, &base, &span.start, &span.end)) > 0) {
        if (!is_live(lister, span))
            continue;
        bool is_first = !function.name.length;
        if (is_first) {
            function.entry = span.start;
            function.name = name_of_function(lister, die, span.start);
        }
        if (function.name.length)
            *pk_vector_add(lister->ranges) = (struct pk_function_range){
                .start = span.start,
                .end = span.end,
                .function = (pk_subprogram)subprograms->functions.count,
                .is_entry = is_entry(lister->binary, span.start,
                                     is_first && pk_is_entry_symbol(function.name)),
                .lacks_first_line = pk_is_llvm(lister->producer) && !pk_llvm_gives_first_line(die)};
    }
    lister->is_damaged |= at < 0;
    if (!function.name.length)
        return;
    if (!linkage_name_of(die).length && !pk_text_equal(function.name, text_of(die, DW_AT_name)))
        function.source_name = text_of(die, DW_AT_name);
    *pk_vector_add(&subprograms->functions) = function;
}

static void find_functions(struct lister *lister, Dwarf_Die *parent, unsigned nesting)
{
    if (nesting > PK_MAX_DIE_NESTING)
        return;
    Dwarf_Die die;
    int status = dwarf_child(parent, &die);
    for (; status == 0 && !lister->is_damaged; status = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram)
            add_function(lister, &die);
        if (tag != DW_TAG_inlined_subroutine)
            find_functions(lister, &die, nesting + 1);
    }
    lister->is_damaged |= status < 0;
}

static void enter_unit(struct lister *lister, const struct pk_units *units, pk_unit_id id)
{
    Dwarf_Die skeleton = units->list.items[id].skeleton;
    lister->unit = id;
    lister->producer = pk_producer_of(&units->list.items[id]);
    lister->live.count = 0;
    lister->discarded_end = 0;
    struct span span;
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&skeleton, at, &base, &span.start, &span.end)) > 0;)
        if (pk_binary_code_at(lister->binary, span.start))
            *pk_vector_add(&lister->live) = span;
        else if (span.start == 0)
            lister->discarded_end = PK_MAX(lister->discarded_end, span.end);
    pk_sort(lister->live.items, lister->live.count, sizeof span, pk_compare_starts);
}

/*
 * LLVM's tools know a function without a linkage name only by its source name, and GCC falls back
 * on that name too. So under LLVM's naming, a source name stays unless several functions have it.
 */
static void keep_unique_source_names(struct pk_subprograms *subprograms)
{
    struct pk_names names = {0};
    PK_VECTOR(struct pk_text) symbols = {0}; /* by source name; empty if there are several */
    for (size_t i = 0; i < subprograms->functions.count; i++) {
        const struct pk_compiled_function *function = &subprograms->functions.items[i];
        if (!function->source_name.length)
            continue;
        pk_name name = pk_names_intern_verbatim(&names, function->source_name);
        if (name == symbols.count)
            *pk_vector_add(&symbols) = function->name;
        else if (!pk_text_equal(*pk_vector_at(&symbols, name), function->name))
            symbols.items[name].length = 0;
    }
    for (size_t i = 0; i < subprograms->functions.count; i++) {
        struct pk_compiled_function *function = &subprograms->functions.items[i];
        if (function->source_name.length &&
            pk_vector_at(&symbols, pk_names_find(&names, function->source_name))->length) {
            function->name = function->source_name;
            function->source_name.length = 0;
        }
    }
    pk_vector_fini(&symbols);
    pk_names_fini(&names);
}

/* Gives the functions' names to their ranges and to their inlined copies. */
static void share_names(struct pk_subprograms *subprograms, pk_function_ranges *ranges)
{
    for (size_t i = 0; i < ranges->count; i++) {
        const struct pk_compiled_function *function =
            pk_vector_at(&subprograms->functions, ranges->items[i].function);
        ranges->items[i].name = function->name;
        ranges->items[i].source_name = function->source_name;
    }
    for (size_t i = 0; i < subprograms->functions.count; i++) {
        struct pk_compiled_function *function = &subprograms->functions.items[i];
        struct pk_origin_name origin = {
            function->source_name.length ? origin_of(&function->die) : 0, function->name};
        if (origin.key && pk_table_find(&subprograms->origin_names, &origin.key) == PK_NONE)
            (void)pk_table_add(&subprograms->origin_names, origin);
    }
}

/* Where functions share code, as after identical code folding, the first one listed has it. */
static void make_disjoint(pk_function_ranges *all)
{
    struct pk_function_range *ranges = all->items;
    pk_sort(ranges, all->count, sizeof *ranges, pk_compare_starts);
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (kept && ranges[kept - 1].start == ranges[i].start)
            continue;
        if (kept)
            ranges[kept - 1].end = PK_MIN(ranges[kept - 1].end, ranges[i].start);
        ranges[kept++] = ranges[i];
    }
    all->count = kept;
}

/*
 * With line tables alone, LLVM gives no entry to a function that has no inlinee. Such functions are
 * listed by their symbols, so that their samples can be blamed on the right flag.
 */
static void add_undescribed(struct lister *lister, struct span code, pk_function_ranges *found)
{
    const struct pk_binary *binary = lister->binary;
    const struct pk_symbol *symbol = pk_symbols_at(binary, code.start).items;
    for (; symbol && symbol <= pk_vector_last(&binary->symbols) && symbol->start < code.end;
         symbol++) {
        if (symbol->start == symbol->end || pk_function_range_in(lister->ranges, symbol->start))
            continue;
        *pk_vector_add(found) = (struct pk_function_range){
            .start = symbol->start,
            .end = symbol->end,
            .name = symbol->name,
            .function = (pk_subprogram)lister->subprograms->functions.count,
            .lacks_first_line = true};
        *pk_vector_add(&lister->subprograms->functions) = (struct pk_compiled_function){
            .name = symbol->name, .entry = symbol->start, .unit = lister->unit};
    }
}

static void add_all_undescribed(struct lister *lister, const struct pk_units *units)
{
    pk_function_ranges found = {0};
    for (pk_unit_id id = 0; id < units->list.count; id++) {
        if (units->list.items[id].is_missing || !pk_is_llvm(pk_producer_of(&units->list.items[id])))
            continue;
        enter_unit(lister, units, id);
        for (size_t i = 0; i < lister->live.count; i++)
            add_undescribed(lister, lister->live.items[i], &found);
    }
    for (size_t i = 0; i < found.count; i++)
        *pk_vector_add(lister->ranges) = found.items[i];
    if (found.count)
        make_disjoint(lister->ranges);
    pk_vector_fini(&found);
}

struct pk_error *pk_subprograms_list(struct pk_subprograms *subprograms, pk_function_ranges *ranges,
                                     const struct pk_units *units, const struct pk_binary *binary,
                                     enum pk_naming naming)
{
    struct lister lister = {subprograms, ranges, .binary = binary};
    for (pk_unit_id id = 0; id < units->list.count && !lister.is_damaged; id++) {
        Dwarf_Die root = units->list.items[id].root;
        enter_unit(&lister, units, id);
        find_functions(&lister, &root, 0);
    }
    struct pk_error *error = lister.is_damaged ? pk_units_damage(units) : NULL;
    make_disjoint(ranges);
    if (naming == PK_LLVM_NAMING)
        keep_unique_source_names(subprograms);
    share_names(subprograms, ranges);
    subprograms->described_count = subprograms->functions.count;
    add_all_undescribed(&lister, units);
    pk_vector_fini(&lister.live);
    return error;
}

void pk_subprograms_fini(struct pk_subprograms *subprograms)
{
    pk_vector_fini(&subprograms->functions);
    pk_table_fini(&subprograms->origin_names);
}
