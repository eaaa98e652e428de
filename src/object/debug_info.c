#include "object/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/buffer.h"
#include "base/sort.h"
#include "object/line_table.h"
#include "object/source_files.h"

/* DW_AT_GNU_discriminator, which older elfutils do not define. */
enum { CALL_DISCRIMINATOR = 0x2136 };

PK_ID_TYPE(unit_id);
PK_ID_TYPE(scope_id);

struct unit {
    uint64_t line_offset;
    bool lines_pending;
    pk_line_table lines;
};

/* A function, or a copy of one inlined into PARENT. */
struct scope {
    struct pk_text name;
    Dwarf_Die die;
    scope_id parent;
    uint32_t depth;
    uint32_t function_line, call_line, call_discriminator;
};

/* Code that belongs to a scope. In a function's spans, it runs up to the next one's start. */
struct span {
    uint64_t start, end;
    scope_id scope;
};

typedef PK_VECTOR(struct span) span_vector;

struct function {
    Dwarf_Die die;
    unit_id unit;
    span_vector spans; /* by start; empty until needed */
};

struct pk_dwarf_tables {
    const struct pk_binary *binary;
    struct pk_log *log;
    Dwarf *dwarf;
    struct pk_text line_section;
    PK_VECTOR(struct unit) units;
    PK_VECTOR(struct function) functions;
    PK_VECTOR(struct scope) scopes;
    struct pk_source_files files;
};

static struct pk_text name_of(Dwarf_Die *die)
{
    static const unsigned kinds[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    for (size_t i = 0; i < PK_COUNT(kinds); i++) {
        Dwarf_Attribute attribute;
        const char *name = dwarf_formstring(dwarf_attr_integrate(die, kinds[i], &attribute));
        if (name)
            return pk_text_of(name);
    }
    return pk_text_of("");
}

static uint32_t number_of(Dwarf_Attribute *attribute)
{
    Dwarf_Word value;
    return dwarf_formudata(attribute, &value) == 0 ? (uint32_t)value : 0;
}

static void add_function(struct pk_debug_info *info, Dwarf_Die *die)
{
    struct pk_dwarf_tables *tables = info->tables;
    struct pk_function_range range = {.function = (pk_subprogram)tables->functions.count};
    size_t ranges_before = info->ranges.count;
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &range.start, &range.end)) > 0;) {
        if (range.start >= range.end || !pk_binary_code_at(tables->binary, range.start))
            continue;
        range.name = name_of(die);
        if (range.name.length)
            *pk_vector_add(&info->ranges) = range;
    }
    if (info->ranges.count > ranges_before)
        *pk_vector_add(&tables->functions) =
            (struct function){.die = *die, .unit = (unit_id)tables->units.count - 1};
}

static void find_functions(struct pk_debug_info *info, Dwarf_Die *parent, unsigned nesting)
{
    Dwarf_Die die;
    if (nesting > PK_MAX_DIE_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram)
            add_function(info, &die);
        if (tag != DW_TAG_inlined_subroutine)
            find_functions(info, &die, nesting + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

/* Returns how many split units could not be found. */
static uint64_t read_units(struct pk_debug_info *info)
{
    struct pk_dwarf_tables *tables = info->tables;
    uint64_t missing = 0;
    Dwarf_CU *at = NULL;
    Dwarf_Die die, split;
    uint8_t type;
    while (dwarf_get_units(tables->dwarf, at, &at, NULL, &type, &die, &split) == 0) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        struct unit unit = {0};
        Dwarf_Attribute attribute;
        unit.lines_pending =
            dwarf_formudata(dwarf_attr(&die, DW_AT_stmt_list, &attribute), &unit.line_offset) == 0;
        *pk_vector_add(&tables->units) = unit;
        bool is_split = type == DW_UT_skeleton;
        missing += is_split && !split.addr;
        find_functions(info, is_split && split.addr ? &split : &die, 0);
    }
    return missing;
}

/* Where functions share code, as after identical code folding, the first one listed has it. */
static void make_ranges_disjoint(struct pk_debug_info *info)
{
    struct pk_function_range *ranges = info->ranges.items;
    pk_sort(ranges, info->ranges.count, sizeof *ranges, pk_compare_starts);
    size_t kept = 0;
    for (size_t i = 0; i < info->ranges.count; i++) {
        if (kept && ranges[kept - 1].start == ranges[i].start)
            continue;
        if (kept)
            ranges[kept - 1].end = PK_MIN(ranges[kept - 1].end, ranges[i].start);
        ranges[kept++] = ranges[i];
    }
    info->ranges.count = kept;
}

static struct pk_error *list_functions(struct pk_debug_info *info, const struct pk_elf_file *file)
{
    struct pk_dwarf_tables *tables = info->tables;
    if (!pk_elf_has_dwarf(file) && tables->binary->stale_debug_path)
        return pk_fail("%s: its debug file %s is of another build; name the right one with "
                       "--debug-binary",
                       file->path, tables->binary->stale_debug_path);
    if (!pk_elf_has_dwarf(file))
        return pk_fail("%s: no debug information; build with -g or -gline-tables-only, or name its "
                       "debug file with --debug-binary",
                       file->path);
    tables->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (!tables->dwarf)
        return pk_fail(
            "%s: cannot read the debug information: %s; if it is compressed, try objcopy "
            "--decompress-debug-sections",
            file->path, dwarf_errmsg(-1));
    /* By now libdw has inflated the sections that were compressed. */
    tables->line_section = pk_binary_debug_section(tables->binary, "line");
    tables->files = pk_source_files_of(tables->binary);
    uint64_t missing = read_units(info);
    make_ranges_disjoint(info);
    info->function_count = tables->functions.count;
    if (missing && !info->function_count)
        return pk_fail("%s: its debug information is split, and the .dwo files are not where the "
                       "compiler left them",
                       file->path);
    if (!info->function_count)
        return pk_fail("%s: the debug information describes no function; build with -g, or with "
                       "-gline-tables-only -fdebug-info-for-profiling",
                       file->path);
    if (missing)
        pk_log_warning(tables->log, "%s: cannot find %s .dwo file%s of its split debug information",
                       file->path, pk_grouped(missing).text, pk_plural(missing));
    return NULL;
}

struct pk_error *pk_debug_info_open(struct pk_debug_info *info, const struct pk_binary *binary,
                                    struct pk_log *log)
{
    *info = (struct pk_debug_info){.tables = pk_alloc(1, sizeof *info->tables)};
    *info->tables = (struct pk_dwarf_tables){.binary = binary, .log = log};
    struct pk_error *error =
        list_functions(info, binary->debug_file.elf ? &binary->debug_file : &binary->file);
    if (error)
        pk_debug_info_close(info);
    return error;
}

void pk_debug_info_close(struct pk_debug_info *info)
{
    struct pk_dwarf_tables *tables = info->tables;
    if (!tables)
        return;
    for (size_t i = 0; i < tables->units.count; i++)
        pk_vector_fini(&tables->units.items[i].lines);
    for (size_t i = 0; i < tables->functions.count; i++)
        pk_vector_fini(&tables->functions.items[i].spans);
    pk_vector_fini(&tables->units);
    pk_vector_fini(&tables->functions);
    pk_vector_fini(&tables->scopes);
    pk_source_files_fini(&tables->files);
    dwarf_end(tables->dwarf);
    free(tables);
    pk_vector_fini(&info->ranges);
    info->tables = NULL;
}

const struct pk_function_range *pk_function_range_at(const struct pk_debug_info *info,
                                                     uint64_t address)
{
    size_t count = pk_count_up_to(&info->ranges, address);
    return count && address < info->ranges.items[count - 1].end ? &info->ranges.items[count - 1]
                                                                : NULL;
}

static scope_id add_scope(struct pk_dwarf_tables *tables, Dwarf_Die *die, scope_id parent)
{
    Dwarf_Attribute attribute;
    struct scope scope = {.name = name_of(die), .die = *die, .parent = parent, .depth = 1};
    if (parent != PK_NONE)
        scope.depth += tables->scopes.items[parent].depth;
    scope.function_line = number_of(dwarf_attr_integrate(die, DW_AT_decl_line, &attribute));
    scope.call_line = number_of(dwarf_attr(die, DW_AT_call_line, &attribute));
    scope.call_discriminator = number_of(dwarf_attr(die, CALL_DISCRIMINATOR, &attribute));
    *pk_vector_add(&tables->scopes) = scope;
    return (scope_id)tables->scopes.count - 1;
}

/* Lists the ranges of everything inlined into OUTER, callers before their inlinees. */
static void find_inlinees(struct pk_dwarf_tables *tables, Dwarf_Die *outer, scope_id scope,
                          unsigned nesting, span_vector *ranges)
{
    Dwarf_Die die;
    if (nesting > PK_MAX_DIE_NESTING || dwarf_child(outer, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        struct span span = {.scope = scope};
        if (tag == DW_TAG_inlined_subroutine && name_of(&die).length) {
            span.scope = add_scope(tables, &die, scope);
            Dwarf_Addr base;
            for (ptrdiff_t at = 0;
                 (at = dwarf_ranges(&die, at, &base, &span.start, &span.end)) > 0;)
                if (span.start < span.end)
                    *pk_vector_add(ranges) = span;
        }
        if (tag != DW_TAG_subprogram)
            find_inlinees(tables, &die, span.scope, nesting + 1, ranges);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static void begin_span(span_vector *spans, uint64_t start, scope_id scope)
{
    if (spans->count && pk_vector_last(spans)->start >= start)
        pk_vector_last(spans)->scope = scope;
    else
        *pk_vector_add(spans) = (struct span){.start = start, .scope = scope};
}

/* Flattens the nested ranges of a function's inlinees, so that the innermost has each address. */
static void read_spans(struct pk_dwarf_tables *tables, struct function *function)
{
    span_vector ranges = {0}, open = {0};
    scope_id root = add_scope(tables, &function->die, PK_NONE);
    *pk_vector_add(&ranges) = (struct span){0, UINT64_MAX, root};
    find_inlinees(tables, &function->die, root, 0, &ranges);
    pk_sort(ranges.items, ranges.count, sizeof *ranges.items, pk_compare_starts);
    for (size_t i = 0; i <= ranges.count; i++) {
        uint64_t start = i < ranges.count ? ranges.items[i].start : UINT64_MAX;
        while (open.count > 1 && pk_vector_last(&open)->end <= start) {
            uint64_t end = open.items[--open.count].end;
            begin_span(&function->spans, end, pk_vector_last(&open)->scope);
        }
        if (i < ranges.count) {
            *pk_vector_add(&open) = ranges.items[i];
            begin_span(&function->spans, start, ranges.items[i].scope);
        }
    }
    pk_vector_fini(&ranges);
    pk_vector_fini(&open);
}

static struct pk_line_row line_at(struct pk_dwarf_tables *tables, struct unit *unit,
                                  uint64_t address)
{
    if (unit->lines_pending) {
        unit->lines_pending = false;
        struct pk_error *error = pk_line_table_read(&unit->lines, tables->binary,
                                                    tables->line_section, unit->line_offset);
        if (error)
            pk_log_warning(tables->log, "%s; some code has no line numbers", error->message);
        pk_error_free(error);
    }
    size_t count = pk_count_up_to(&unit->lines, address);
    return count ? unit->lines.items[count - 1] : (struct pk_line_row){0};
}

void pk_inline_stack_at(struct pk_debug_info *info, uint64_t address, pk_source_frames *frames)
{
    struct pk_dwarf_tables *tables = info->tables;
    const struct pk_function_range *range = pk_function_range_at(info, address);
    frames->count = 0;
    if (!range)
        return;
    struct function *function = &tables->functions.items[range->function];
    if (!function->spans.count)
        read_spans(tables, function);
    scope_id id = function->spans.items[pk_count_up_to(&function->spans, address) - 1].scope;
    struct pk_line_row place = line_at(tables, &tables->units.items[function->unit], address);
    size_t depth = tables->scopes.items[id].depth;
    pk_vector_reserve(frames, depth);
    frames->count = depth;
    while (depth--) {
        const struct scope *scope = &tables->scopes.items[id];
        frames->items[depth] = (struct pk_source_frame){scope->name, place.line,
                                                        scope->function_line, place.discriminator};
        place = (struct pk_line_row){0, scope->call_line, scope->call_discriminator};
        id = scope->parent;
    }
}

void pk_each_source_function(struct pk_debug_info *info, pk_source_function_fn *visit,
                             void *context)
{
    struct pk_dwarf_tables *tables = info->tables;
    for (size_t i = 0; i < tables->functions.count; i++)
        if (!tables->functions.items[i].spans.count)
            read_spans(tables, &tables->functions.items[i]);
    for (size_t i = 0; i < tables->scopes.count; i++) {
        struct scope *scope = &tables->scopes.items[i];
        visit(context,
              &(struct pk_source_function){
                  scope->name, pk_declaring_file(&tables->files, tables->dwarf, &scope->die),
                  scope->function_line});
    }
}
