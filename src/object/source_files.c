#include "object/source_files.h"

#include <dwarf.h>

#include "base/buffer.h"
#include "object/line_header.h"

struct pk_file_list {
    uint64_t key;     /* the offset of the line table */
    pk_strings paths; /* by number */
};

/* A folder or a file. */
struct entry {
    struct pk_text name;
    uint64_t folder; /* the number of a file's folder */
};

typedef PK_VECTOR(struct entry) entry_vector;

struct pk_source_files pk_source_files_of(const struct pk_binary *binary)
{
    return (struct pk_source_files){.lines = pk_binary_debug_section(binary, "line"),
                                    .line_strings = pk_binary_debug_section(binary, "line_str"),
                                    .strings = pk_binary_debug_section(binary, "str")};
}

void pk_source_files_fini(struct pk_source_files *files)
{
    for (size_t i = 0; i < files->lists.count; i++)
        pk_vector_fini(&files->lists.items[i].paths);
    pk_table_fini(&files->lists);
    pk_arena_fini(&files->arena);
}

/* Before version 5, a list ends with an empty name, and its entry 0 is left out. */
static void read_old_list(struct pk_cursor *in, bool of_files, entry_vector *entries)
{
    *pk_vector_add(entries) = (struct entry){.name = pk_text_of("")};
    for (struct entry entry = {0}; (entry.name = pk_read_string(in)).length;) {
        if (of_files) {
            entry.folder = pk_read_uleb(in);
            pk_read_uleb(in); /* the time of the last change */
            pk_read_uleb(in); /* the size */
        }
        *pk_vector_add(entries) = entry;
    }
}

static struct pk_text string_at(struct pk_text section, uint64_t offset)
{
    if (offset >= section.length)
        return pk_text_of("");
    const char *start = section.start + offset;
    return (struct pk_text){start, strnlen(start, section.length - offset)};
}

/* A string goes to the name of the result, and a number to its folder. */
static struct entry read_value(const struct pk_source_files *files, struct pk_cursor *in,
                               uint64_t form, bool is_dwarf64)
{
    struct entry value = {.name = pk_text_of("")};
    switch (form) {
    case DW_FORM_string:
        value.name = pk_read_string(in);
        break;
    case DW_FORM_line_strp:
    case DW_FORM_strp:
        value.name = string_at(form == DW_FORM_strp ? files->strings : files->line_strings,
                               pk_read_dwarf_offset(in, is_dwarf64));
        break;
    case DW_FORM_udata:
        value.folder = pk_read_uleb(in);
        break;
    case DW_FORM_data1:
    case DW_FORM_data2:
        value.folder = pk_read_byte(in);
        value.folder |= form == DW_FORM_data2 ? (uint64_t)pk_read_byte(in) << 8 : 0;
        break;
    case DW_FORM_data4:
    case DW_FORM_data8:
    case DW_FORM_data16:
        pk_read_bytes(in, form == DW_FORM_data4 ? 4 : form == DW_FORM_data8 ? 8 : 16);
        break;
    default:
        pk_cursor_fail(in, "unknown form %#" PRIx64, form);
    }
    return value;
}

/* From version 5 on, a list starts with the meaning and the form of each field of its entries. */
static void read_list(const struct pk_source_files *files, struct pk_cursor *in, bool is_dwarf64,
                      entry_vector *entries)
{
    struct {
        uint64_t meaning, form;
    } fields[UINT8_MAX];
    size_t field_count = pk_read_byte(in);
    for (size_t i = 0; i < field_count; i++) {
        fields[i].meaning = pk_read_uleb(in);
        fields[i].form = pk_read_uleb(in);
    }
    for (size_t left = pk_read_count(in, 1); left && !in->failed; left--) {
        struct entry entry = {.name = pk_text_of("")};
        for (size_t i = 0; i < field_count; i++) {
            struct entry value = read_value(files, in, fields[i].form, is_dwarf64);
            if (fields[i].meaning == DW_LNCT_path)
                entry.name = value.name;
            else if (fields[i].meaning == DW_LNCT_directory_index)
                entry.folder = value.folder;
        }
        *pk_vector_add(entries) = entry;
    }
}

/* As a shell's cd does, an absolute STEP replaces the PATH so far. */
static void descend(struct pk_buffer *path, struct pk_text step)
{
    if (pk_text_starts_with(step, "./"))
        step = (struct pk_text){step.start + 2, step.length - 2};
    if (!step.length || pk_text_equal(step, pk_text_of(".")))
        return;
    if (step.start[0] == '/')
        path->size = 0;
    else if (path->size && path->data[path->size - 1] != '/')
        pk_put_char(path, '/');
    pk_put_text(path, step);
}

static pk_strings read_paths(struct pk_source_files *files, uint64_t offset,
                             const char *compilation_folder)
{
    struct pk_cursor in = pk_cursor_over(files->lines.start, files->lines.length, "", "");
    pk_read_bytes(&in, offset);
    struct pk_line_header header = pk_line_header_read(&in);
    entry_vector folders = {0}, names = {0};
    if (header.version == 5) {
        read_list(files, &in, header.is_dwarf64, &folders);
        read_list(files, &in, header.is_dwarf64, &names);
    } else {
        read_old_list(&in, false, &folders);
        read_old_list(&in, true, &names);
    }
    pk_strings paths = {0};
    struct pk_buffer path = {0};
    for (size_t i = 0; i < names.count && !in.failed; i++) {
        const struct entry *file = &names.items[i];
        path.size = 0;
        descend(&path, pk_text_of(compilation_folder ? compilation_folder : ""));
        /* Folder 0 is the compilation folder itself. */
        if (file->folder < folders.count && (file->folder || !compilation_folder))
            descend(&path, folders.items[file->folder].name);
        descend(&path, file->name);
        *pk_vector_add(&paths) =
            file->name.length ? pk_arena_string(&files->arena, pk_buffer_string(&path), path.size)
                              : NULL;
    }
    pk_buffer_fini(&path);
    pk_vector_fini(&folders);
    pk_vector_fini(&names);
    return paths;
}

/*
 * The path of file NUMBER of the line table at OFFSET. A relative path is joined to the unit's
 * COMPILATION_FOLDER, which may be NULL.
 */
static const char *source_file(struct pk_source_files *files, uint64_t offset,
                               const char *compilation_folder, uint64_t number)
{
    uint32_t id = pk_table_find(&files->lists, &offset);
    if (id == PK_NONE) {
        struct pk_file_list list = {offset, read_paths(files, offset, compilation_folder)};
        id = pk_table_add(&files->lists, list);
    }
    const pk_strings *paths = &files->lists.items[id].paths;
    return number < paths->count ? paths->items[number] : NULL;
}

/*
 * The entry that declares a function may be in another unit, and numbers its files as that does. A
 * split unit integrates the attributes of its skeleton.
 */
const char *pk_declaring_file(struct pk_source_files *files, Dwarf *dwarf, Dwarf_Die *die)
{
    Dwarf_Attribute file, lines, folder;
    Dwarf_Die unit;
    Dwarf_Word line_offset, number;
    if (!dwarf_attr_integrate(die, DW_AT_decl_file, &file) ||
        dwarf_cu_info(file.cu, NULL, NULL, &unit, NULL, NULL, NULL, NULL) != 0 ||
        !dwarf_attr_integrate(&unit, DW_AT_stmt_list, &lines) ||
        dwarf_cu_getdwarf(lines.cu) != dwarf || dwarf_formudata(&lines, &line_offset) != 0 ||
        dwarf_formudata(&file, &number) != 0)
        return NULL;
    return source_file(files, line_offset,
                       dwarf_formstring(dwarf_attr_integrate(&unit, DW_AT_comp_dir, &folder)),
                       number);
}
