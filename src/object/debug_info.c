#include "object/debug_info.h"

#include <dwarf.h>

#include "object/line_table.h"
#include "object/source_files.h"
#include "object/subprograms.h"

/* DW_AT_GNU_discriminator, which older elfutils do not define. */
enum { CALL_DISCRIMINATOR = 0x2136 };

PK_ID_TYPE(scope_id);

struct unit_lines {
    bool is_read;
    struct pk_line_table table;
};

/* A function, or a copy of one inlined into PARENT. */
struct scope {
    struct pk_text name;
    Dwarf_Die die;
    scope_id parent;
    uint32_t depth;
    uint32_t function_line, call_line, call_discriminator;
    bool lacks_first_line;
    const char *file; /* as in a frame */
};

/* Code that belongs to a scope. In a function's spans, it runs up to the next one's start. */
struct span {
    uint64_t start, end;
    scope_id scope;
};

typedef PK_VECTOR(struct span) span_vector;

struct pk_dwarf_tables {
    const struct pk_binary *binary;
    bool names_files;
    struct pk_units units;
    struct pk_subprograms subprograms;
    struct pk_source_files files;
    struct pk_error *damage; /* the first that was found after opening */

    struct unit_lines *lines; /* by pk_unit_id */
    span_vector unread;       /* the code of the units that are missing, by start */
    span_vector *spans;       /* by pk_subprogram, each by start; empty until needed */
    PK_VECTOR(struct scope) scopes;

    /* What the last lookup found. The next is nearly always of the instruction after it. */
    const struct pk_function_range *range;
    const struct span *span;
    struct pk_line_sequence sequence;
    const struct pk_line_row *row;
};

const char *pk_first_line_option(enum pk_producer producer)
{
    static const char *const options[] = {[PK_CLANG] = "-fdebug-info-for-profiling",
                                          [PK_GCC] = "-g",
                                          [PK_RUSTC] = "-C debuginfo=1",
                                          [PK_ASSEMBLER] = "-g"};
    return options[producer];
}

static void list_unread(struct pk_dwarf_tables *tables)
{
    for (size_t i = 0; i < tables->units.list.count; i++) {
        struct pk_unit *unit = &tables->units.list.items[i];
        struct span span = {0};
        Dwarf_Addr base;
        for (ptrdiff_t at = 0; unit->is_missing && (at = dwarf_ranges(&unit->skeleton, at, &base,
                                                                      &span.start, &span.end)) > 0;)
            if (pk_binary_code_at(tables->binary, span.start))
                *pk_vector_add(&tables->unread) = span;
    }
    pk_sort(tables->unread.items, tables->unread.count, sizeof(struct span), pk_compare_starts);
}

const char *pk_why_unread(const struct pk_debug_info *info)
{
    return info->tables && info->tables->units.missing ? info->tables->units.missing->message
                                                       : NULL;
}

bool pk_is_unread_at(const struct pk_debug_info *info, uint64_t address)
{
    size_t count = info->tables ? pk_count_up_to(&info->tables->unread, address) : 0;
    return count && address < info->tables->unread.items[count - 1].end;
}

static struct pk_error *list_functions(struct pk_debug_info *info, struct pk_binary *binary,
                                       enum pk_naming naming, struct pk_log *log)
{
    struct pk_dwarf_tables *tables = info->tables;
    struct pk_units *units = &tables->units;
    PK_TRY(pk_units_open(units, binary));
    PK_TRY(pk_subprograms_list(&tables->subprograms, &info->ranges, units, binary, naming));
    if (!tables->subprograms.described_count && units->missing)
        return pk_fail("%s", units->missing->message);
    if (!tables->subprograms.described_count)
        return pk_fail(
            "%s: the debug information describes no function; build with %s", units->path,
            pk_first_line_option(units->list.count ? pk_producer_of(units->list.items) : PK_GCC));
    if (units->missing)
        pk_log_warning(log, "%s", units->missing->message);
    list_unread(tables);
    tables->files = pk_source_files_of(binary);
    tables->lines = pk_alloc_zeroed(units->list.count, sizeof *tables->lines);
    tables->spans = pk_alloc_zeroed(tables->subprograms.functions.count, sizeof *tables->spans);
    return NULL;
}

struct pk_error *pk_debug_info_open(struct pk_debug_info *info, struct pk_binary *binary,
                                    enum pk_naming naming, struct pk_log *log)
{
    *info = (struct pk_debug_info){.tables = pk_alloc(1, sizeof *info->tables)};
    *info->tables = (struct pk_dwarf_tables){binary, .names_files = naming == PK_GCC_16_NAMING};
    struct pk_error *error = list_functions(info, binary, naming, log);
    if (error)
        pk_debug_info_close(info);
    return error;
}

void pk_debug_info_close(struct pk_debug_info *info)
{
    struct pk_dwarf_tables *tables = info->tables;
    if (!tables)
        return;
    pk_vector_fini(&tables->unread);
    for (size_t i = 0; tables->lines && i < tables->units.list.count; i++)
        pk_line_table_fini(&tables->lines[i].table);
    for (size_t i = 0; tables->spans && i < tables->subprograms.functions.count; i++)
        pk_vector_fini(&tables->spans[i]);
    free(tables->lines);
    free(tables->spans);
    pk_vector_fini(&tables->scopes);
    pk_error_free(tables->damage);
    pk_source_files_fini(&tables->files);
    pk_subprograms_fini(&tables->subprograms);
    pk_units_close(&tables->units);
    free(tables);
    pk_vector_fini(&info->ranges);
    info->tables = NULL;
}

struct pk_error *pk_debug_info_check(struct pk_debug_info *info)
{
    if (!info->tables)
        return NULL;
    struct pk_error *damage = info->tables->damage;
    info->tables->damage = NULL;
    return damage;
}

static enum pk_producer producer_of(const struct pk_dwarf_tables *tables,
                                    const struct pk_compiled_function *function)
{
    return pk_producer_of(&tables->units.list.items[function->unit]);
}

enum pk_producer pk_producer_at(const struct pk_debug_info *info, uint64_t address)
{
    const struct pk_function_range *range = pk_function_range_in(&info->ranges, address);
    assert(range);
    return producer_of(info->tables, &info->tables->subprograms.functions.items[range->function]);
}

static const struct pk_line_table *lines_of(struct pk_dwarf_tables *tables, pk_unit_id unit)
{
    struct unit_lines *lines = &tables->lines[unit];
    if (lines->is_read)
        return &lines->table;
    lines->is_read = true;
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    Dwarf_Die *skeleton = &tables->units.list.items[unit].skeleton;
    struct pk_error *error =
        tables->files.lines.length &&
                dwarf_formudata(dwarf_attr(skeleton, DW_AT_stmt_list, &attribute), &offset) == 0
            ? pk_line_table_read(&lines->table, tables->binary, tables->files.lines, offset)
            : pk_fail("%s: the debug information has functions whose lines are not in .debug_line",
                      tables->units.path);
    tables->damage = pk_first_error(tables->damage, error);
    return &lines->table;
}

static uint32_t number_of(Dwarf_Attribute *attribute)
{
    Dwarf_Word value;
    return dwarf_formudata(attribute, &value) == 0 ? (uint32_t)value : 0;
}

/*
 * GCC tells no first line for the functions that it makes up: lambdas, OpenMP regions and the parts
 * of coroutines. Yet it counts offsets from one. That line is the first row at a function's entry,
 * and for an inlined copy the view that the copy names. 0 if it cannot be known.
 */
static uint32_t line_at_entry(struct pk_dwarf_tables *tables,
                              const struct pk_compiled_function *function, struct scope *scope)
{
    Dwarf_Addr entry = function->entry;
    Dwarf_Word view = 0;
    Dwarf_Attribute attribute;
    if (scope->parent != PK_NONE &&
        (dwarf_entrypc(&scope->die, &entry) != 0 ||
         dwarf_formudata(dwarf_attr(&scope->die, DW_AT_GNU_entry_view, &attribute), &view) != 0))
        return 0;
    return pk_line_of_view(pk_line_sequence_at(lines_of(tables, function->unit), entry, 0), entry,
                           view);
}

static const char *file_of(struct pk_dwarf_tables *tables, Dwarf_Die *die)
{
    return tables->names_files && die->addr
               ? pk_declaring_file(&tables->files, tables->units.dwarf, die)
               : NULL;
}

const char *pk_file_of_function(struct pk_debug_info *info, pk_subprogram function)
{
    return file_of(info->tables,
                   &pk_vector_at(&info->tables->subprograms.functions, function)->die);
}

/* Completes SCOPE, which has its name, its DIE and its parent. */
static scope_id add_scope(struct pk_dwarf_tables *tables,
                          const struct pk_compiled_function *function, struct scope scope)
{
    Dwarf_Attribute attribute;
    Dwarf_Die *die = &scope.die;
    scope.depth = scope.parent == PK_NONE ? 1 : tables->scopes.items[scope.parent].depth + 1;
    scope.file = file_of(tables, die);
    if (die->addr) {
        scope.function_line = number_of(dwarf_attr_integrate(die, DW_AT_decl_line, &attribute));
        scope.call_line = number_of(dwarf_attr(die, DW_AT_call_line, &attribute));
        scope.call_discriminator = number_of(dwarf_attr(die, CALL_DISCRIMINATOR, &attribute));
    }
    if (!scope.function_line && producer_of(tables, function) == PK_GCC) {
        scope.function_line = line_at_entry(tables, function, &scope);
        scope.lacks_first_line = !scope.function_line;
    } else if (!scope.function_line && pk_is_llvm(producer_of(tables, function))) {
        scope.lacks_first_line = !pk_llvm_gives_first_line(die);
    }
    *pk_vector_add(&tables->scopes) = scope;
    return (scope_id)tables->scopes.count - 1;
}

struct inlinee_search {
    struct pk_dwarf_tables *tables;
    const struct pk_compiled_function *function;
    span_vector ranges; /* callers come before their inlinees */
    bool is_damaged;
};

static scope_id add_inlinee(struct inlinee_search *search, Dwarf_Die *die, scope_id parent)
{
    struct pk_text name = pk_inlinee_name(&search->tables->subprograms, die);
    if (!name.length)
        return parent;
    struct span span = {.scope = add_scope(search->tables, search->function,
                                           (struct scope){name, *die, .parent = parent})};
    Dwarf_Addr base;
    ptrdiff_t at = 0;
    while ((at = dwarf_ranges(die, at, &base, &span.start, &span.end)) > 0)
        if (span.start < span.end)
            *pk_vector_add(&search->ranges) = span;
    search->is_damaged |= at < 0;
    return span.scope;
}

static void find_inlinees(struct inlinee_search *search, Dwarf_Die *outer, scope_id scope,
                          unsigned nesting)
{
    if (nesting > PK_MAX_DIE_NESTING)
        return;
    Dwarf_Die die;
    int status = dwarf_child(outer, &die);
    for (; status == 0 && !search->is_damaged; status = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine)
            find_inlinees(search, &die, add_inlinee(search, &die, scope), nesting + 1);
        else if (tag != DW_TAG_subprogram)
            find_inlinees(search, &die, scope, nesting + 1);
    }
    search->is_damaged |= status < 0;
}

/* The ranges of a function and of all that is inlined into it, by start. */
static span_vector read_ranges(struct pk_dwarf_tables *tables,
                               struct pk_compiled_function *function)
{
    struct inlinee_search search = {tables, .function = function};
    scope_id root = add_scope(tables, function,
                              (struct scope){function->name, function->die, .parent = PK_NONE});
    *pk_vector_add(&search.ranges) = (struct span){0, UINT64_MAX, root};
    if (function->die.addr)
        find_inlinees(&search, &function->die, root, 0);
    if (search.is_damaged)
        tables->damage = pk_first_error(tables->damage, pk_units_damage(&tables->units));
    pk_sort(search.ranges.items, search.ranges.count, sizeof(struct span), pk_compare_starts);
    return search.ranges;
}

static void begin_span(span_vector *spans, uint64_t start, scope_id scope)
{
    if (spans->count && pk_vector_last(spans)->start >= start)
        pk_vector_last(spans)->scope = scope;
    else
        *pk_vector_add(spans) = (struct span){.start = start, .scope = scope};
}

/* Flattens the nested ranges of a function's inlinees, so that the innermost has each address. */
static const span_vector *spans_of(struct pk_dwarf_tables *tables, pk_subprogram function)
{
    span_vector *spans = &tables->spans[function];
    if (spans->count)
        return spans;
    span_vector ranges = read_ranges(tables, &tables->subprograms.functions.items[function]);
    span_vector open = {0};
    for (size_t i = 0; i <= ranges.count; i++) {
        uint64_t start = i < ranges.count ? ranges.items[i].start : UINT64_MAX;
        while (open.count > 1 && pk_vector_last(&open)->end <= start) {
            uint64_t end = open.items[--open.count].end;
            begin_span(spans, end, pk_vector_last(&open)->scope);
        }
        if (i < ranges.count) {
            *pk_vector_add(&open) = ranges.items[i];
            begin_span(spans, start, ranges.items[i].scope);
        }
    }
    pk_vector_fini(&ranges);
    pk_vector_fini(&open);
    return spans;
}

/* ADDRESS is in the range of the last lookup. */
static struct pk_line_row row_at(struct pk_dwarf_tables *tables, uint64_t address)
{
    const struct pk_line_row *row = tables->row;
    if (!row || address < row->address || address >= pk_vector_last(&tables->sequence)->address) {
        pk_subprogram function = tables->range->function;
        const struct scope *root = &tables->scopes.items[tables->spans[function].items->scope];
        pk_unit_id unit = tables->subprograms.functions.items[function].unit;
        tables->sequence =
            pk_line_sequence_at(lines_of(tables, unit), address, root->function_line);
        row = pk_line_row_at(tables->sequence, address);
    } else if (row[1].address <= address) {
        row = row[2].address > address ? row + 1 : pk_line_row_at(tables->sequence, address);
    }
    tables->row = row;
    return row ? *row : (struct pk_line_row){0};
}

static scope_id scope_at(struct pk_dwarf_tables *tables, uint64_t address)
{
    const span_vector *spans = spans_of(tables, tables->range->function);
    const struct span *span = tables->span;
    if (!span || address < span->start ||
        (span < pk_vector_last(spans) && address >= span[1].start))
        tables->span = &spans->items[pk_count_up_to(spans, address) - 1];
    return tables->span->scope;
}

void pk_inline_stack_at(struct pk_debug_info *info, uint64_t address, pk_source_frames *frames)
{
    struct pk_dwarf_tables *tables = info->tables;
    if (!tables->range || address < tables->range->start || address >= tables->range->end) {
        tables->range = pk_function_range_in(&info->ranges, address);
        tables->span = NULL;
        tables->row = NULL;
    }
    frames->count = 0;
    if (!tables->range)
        return;
    scope_id id = scope_at(tables, address);
    struct pk_line_row place = row_at(tables, address);
    size_t depth = tables->scopes.items[id].depth;
    pk_vector_reserve(frames, depth);
    frames->count = depth;
    while (depth--) {
        const struct scope *scope = &tables->scopes.items[id];
        frames->items[depth] = (struct pk_source_frame){
            scope->name,          scope->file,         place.line,
            scope->function_line, place.discriminator, scope->lacks_first_line};
        place = (struct pk_line_row){0, scope->call_line, scope->call_discriminator};
        id = scope->parent;
    }
}

void pk_each_source_function(struct pk_debug_info *info, pk_source_function_fn *visit,
                             void *context)
{
    struct pk_dwarf_tables *tables = info->tables;
    for (pk_subprogram function = 0; function < tables->subprograms.described_count; function++)
        spans_of(tables, function);
    for (size_t i = 0; i < tables->scopes.count; i++) {
        struct scope *scope = &tables->scopes.items[i];
        if (!scope->die.addr)
            continue;
        struct pk_source_function function = {
            scope->name, pk_declaring_file(&tables->files, tables->units.dwarf, &scope->die),
            scope->function_line};
        visit(context, &function);
        const char *source_name = dwarf_diename(&scope->die);
        Dwarf_Attribute attribute;
        if (!source_name || dwarf_attr_integrate(&scope->die, DW_AT_linkage_name, &attribute) ||
            pk_text_equal(scope->name, pk_text_of(source_name)))
            continue;
        function.name = pk_text_of(source_name);
        visit(context, &function);
    }
}
