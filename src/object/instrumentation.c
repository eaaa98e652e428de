/*
 * In debug information, the counters of a function are a variable "__profc_..." inside it.
 * Annotations of the variable give the function's name, its hash and the number of counters. From
 * LLVM 23 on, its MC/DC bitmap is a variable "__profbm_..." beside that one.
 */
#include "object/instrumentation.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/table.h"
#include "object/compiler.h"
#include "object/source_files.h"
#include "object/units.h"

/* DW_TAG_LLVM_annotation, which elfutils does not define. */
enum { ANNOTATION = 0x6000 };

struct variable {
    uint64_t key; /* the address */
};

struct walk {
    struct pk_instrumentation *contents;
    PK_TABLE(struct variable) seen; /* an inline function is described in every unit that has it */
    Dwarf *dwarf;
    struct pk_source_files files;
    size_t unreadable;
};

static const char *string_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static const char *keep(struct walk *walk, const char *string)
{
    return string ? pk_arena_string(&walk->contents->strings, string, strlen(string)) : NULL;
}

/* The value of the annotation NAME of VARIABLE, in *VALUE. NULL if there is none. */
static Dwarf_Attribute *annotation(Dwarf_Die *variable, const char *name, Dwarf_Attribute *value)
{
    Dwarf_Die die;
    for (int end = dwarf_child(variable, &die); !end; end = dwarf_siblingof(&die, &die))
        if (dwarf_tag(&die) == ANNOTATION && dwarf_diename(&die) &&
            strcmp(dwarf_diename(&die), name) == 0)
            return dwarf_attr(&die, DW_AT_const_value, value);
    return NULL;
}

static bool read_number(Dwarf_Die *variable, const char *name, uint64_t *number)
{
    Dwarf_Attribute value;
    return dwarf_formudata(annotation(variable, name, &value), number) == 0;
}

static bool read_address(Dwarf_Die *variable, uint64_t *address)
{
    Dwarf_Attribute location, entry;
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &location), &operations, &count) !=
            0 ||
        !count)
        return false;
    *address = operations->number;
    return operations->atom == DW_OP_addr ||
           (dwarf_getlocation_attr(&location, operations, &entry) == 0 &&
            dwarf_formaddr(&entry, address) == 0);
}

static bool is_variable(Dwarf_Die *die, const char *prefix)
{
    const char *name = dwarf_tag(die) == DW_TAG_variable ? dwarf_diename(die) : NULL;
    return name && pk_text_starts_with(pk_text_of(name), prefix);
}

static const char *function_name_of(Dwarf_Die *variable)
{
    Dwarf_Attribute value;
    return dwarf_formstring(annotation(variable, "Function Name", &value));
}

/* False if FUNCTION has a bitmap that cannot be read. */
static bool find_bitmap(struct pk_instrumented_function *function, Dwarf_Die *parent)
{
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        const char *name = is_variable(&die, "__profbm_") ? function_name_of(&die) : NULL;
        if (!name || strcmp(name, function->name) != 0)
            continue;
        uint64_t bits;
        if (!read_address(&die, &function->bitmap) || !read_number(&die, "Num BitmapBits", &bits) ||
            bits > UINT32_MAX)
            return false;
        function->bitmap_size = (uint32_t)((bits + 7) / 8);
    }
    return true;
}

/* The linker gives the variables of a function that it discards an address outside the section. */
static void add_function(struct walk *walk, Dwarf_Die *parent, Dwarf_Die *variable)
{
    struct pk_instrumentation *contents = walk->contents;
    struct pk_instrumented_function function = {0};
    if (!read_address(variable, &function.counters) ||
        function.counters - contents->counters_address >= contents->counters_size ||
        pk_table_find(&walk->seen, &function.counters) != PK_NONE)
        return;
    uint64_t count;
    function.name = keep(walk, function_name_of(variable));
    if (!function.name || !read_number(variable, "CFG Hash", &function.hash) ||
        !read_number(variable, "Num Counters", &count) || count > UINT32_MAX ||
        (contents->bitmap_address && !find_bitmap(&function, parent))) {
        walk->unreadable++;
        return;
    }
    int line = 0;
    const char *linkage_name = string_of(parent, DW_AT_linkage_name);
    function.counter_count = (uint32_t)count;
    function.linkage_name = keep(walk, linkage_name ? linkage_name : string_of(parent, DW_AT_name));
    function.file = keep(walk, pk_declaring_file(&walk->files, walk->dwarf, parent));
    function.line = dwarf_decl_line(parent, &line) == 0 ? (uint32_t)line : 0;
    (void)pk_table_add(&walk->seen, (struct variable){function.counters});
    *pk_vector_add(&contents->functions) = function;
}

static void find_variables(struct walk *walk, Dwarf_Die *parent, unsigned nesting)
{
    Dwarf_Die die;
    if (nesting > PK_MAX_DIE_NESTING)
        return;
    for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        if (is_variable(&die, "__profc_"))
            add_function(walk, parent, &die);
        else if (dwarf_tag(&die) != DW_TAG_inlined_subroutine)
            find_variables(walk, &die, nesting + 1);
    }
}

static struct pk_error *read_units(struct pk_instrumentation *contents, struct pk_units *units,
                                   const struct pk_binary *binary)
{
    if (units->missing)
        return pk_fail("%s", units->missing->message);
    struct walk walk = {
        .contents = contents, .dwarf = units->dwarf, .files = pk_source_files_of(binary)};
    for (size_t i = 0; i < units->list.count; i++)
        find_variables(&walk, &units->list.items[i].root, 0);
    pk_source_files_fini(&walk.files);
    pk_table_fini(&walk.seen);
    if (walk.unreadable)
        return pk_fail("%s: the debug information of some counters is damaged", units->path);
    if (!contents->functions.count)
        return pk_fail("%s: the debug information describes no counters; build with -g -mllvm "
                       "-profile-correlate=debug-info",
                       units->path);
    return NULL;
}

static struct pk_error *read_debug_info(struct pk_instrumentation *contents,
                                        struct pk_binary *binary)
{
    struct pk_units units;
    struct pk_error *error = pk_units_open(&units, binary);
    if (!error)
        error = read_units(contents, &units, binary);
    pk_units_close(&units);
    return error;
}

static struct pk_error *read_sections(struct pk_instrumentation *contents,
                                      const struct pk_binary *binary, enum pk_records_place place)
{
    const char *ident = elf_getident(binary->file.elf, NULL);
    contents->order = pk_elf_byte_order(&binary->file);
    contents->pointer_size = ident && ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
    contents->llvm_release = pk_llvm_release_of(binary);
    if (place == PK_RECORDS_IN_ANY_SECTION) {
        pk_put_text(&contents->loaded_records, pk_binary_section(binary, "__llvm_prf_data"));
        pk_put_text(&contents->loaded_names, pk_binary_section(binary, "__llvm_prf_names"));
    }
    pk_put_text(&contents->records, pk_binary_section(binary, "__llvm_covdata"));
    pk_put_text(&contents->names, pk_binary_section(binary, "__llvm_covnames"));
    if (contents->records.size || place == PK_RECORDS_IN_ANY_SECTION)
        return NULL;
    return pk_fail(
        "%s: it has no section __llvm_covdata; give the unstripped binary, built with -mllvm "
        "-profile-correlate=binary",
        binary->file.path);
}

struct pk_error *pk_read_instrumentation(struct pk_instrumentation *contents, const char *path,
                                         enum pk_records_place place)
{
    struct pk_binary binary;
    PK_TRY(pk_binary_open(&binary, path, NULL));
    pk_put_text(&contents->build_id, binary.build_id);
    struct pk_section_range counters = pk_binary_section_range(&binary, "__llvm_prf_cnts");
    contents->counters_address = counters.start;
    contents->counters_size = counters.size;
    contents->bitmap_address = pk_binary_section_range(&binary, "__llvm_prf_bits").start;
    struct pk_error *error = !counters.size ? pk_fail("%s: the binary is not instrumented", path)
                             : place == PK_RECORDS_IN_DEBUG_INFO
                                 ? read_debug_info(contents, &binary)
                                 : read_sections(contents, &binary, place);
    pk_binary_close(&binary);
    return error;
}
