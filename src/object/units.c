#include "object/units.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>

#include "base/buffer.h"

struct pk_error *pk_units_damage(const struct pk_units *units)
{
    return pk_fail("%s: cannot read the debug information: %s", units->path, dwarf_errmsg(-1));
}

/* libdw goes on without the supplementary file, and then finds most names empty. */
static struct pk_error *check_supplement(const struct pk_units *units,
                                         const struct pk_elf_file *file)
{
    const char *name;
    const void *wanted, *found;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(units->dwarf, &name, &wanted);
    if (size < 0)
        return pk_units_damage(units);
    Dwarf *supplement = dwarf_getalt(units->dwarf);
    if (size && !supplement)
        return pk_fail(
            "%s: dwz has moved part of its debug information to %s, which %s", file->path, name,
            *name == '/' && access(name, F_OK) == 0 ? "libdw cannot read"
                                                    : "is missing, or which libdw cannot read");
    if (size && (dwelf_elf_gnu_build_id(dwarf_getelf(supplement), &found) != size ||
                 memcmp(found, wanted, (size_t)size) != 0))
        return pk_fail("%s: dwz has moved part of its debug information to %s, but that file is "
                       "of another build",
                       file->path, name);

    enum { SUPPLEMENT_NAME_AT = 3 };
    struct pk_text link = pk_elf_contents(pk_elf_section(file, ".debug_sup"));
    if (!supplement && link.length > SUPPLEMENT_NAME_AT)
        return pk_fail("%s: part of its debug information is in %.*s, named by a section "
                       ".debug_sup, which libdw does not follow; run dwz without --dwarf-5",
                       file->path, (int)(link.length - SUPPLEMENT_NAME_AT),
                       link.start + SUPPLEMENT_NAME_AT);
    return NULL;
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

/* Appends where the compiler left the other half of a split unit. */
static void put_split_path(struct pk_buffer *path, Dwarf_Die *skeleton)
{
    const char *name = string_of(skeleton, DW_AT_dwo_name);
    const char *folder = string_of(skeleton, DW_AT_comp_dir);
    name = name ? name : string_of(skeleton, DW_AT_GNU_dwo_name);
    if (name && *name != '/' && folder)
        pk_put_format(path, "%s/", folder);
    pk_put_string(path, name ? name : "a .dwo file without a name");
}

static struct pk_error *explain_unread(const struct pk_elf_file *file)
{
    if (pk_elf_section(file, ".debug_info") && pk_elf_section(file, ".debug_info.dwo"))
        return pk_fail("%s was built with -gsplit-dwarf=single, which libdw %s does not read; "
                       "build with plain -gsplit-dwarf",
                       file->path, dwfl_version(NULL));
    if (pk_elf_has_zstd(file))
        return pk_fail("%s is compressed with zstd, which libdw %s does not read there; run "
                       "llvm-objcopy --decompress-debug-sections on it",
                       file->path, dwfl_version(NULL));
    return pk_fail("%s is of another build", file->path);
}

/* libdw does not say why it found no split unit, so this looks where libdw did. */
static struct pk_error *explain_missing(const struct pk_binary *binary, Dwarf_Die *skeleton)
{
    struct pk_buffer package = {0}, path = {0};
    pk_put_format(&package, "%s.dwp", binary->file.path);
    put_split_path(&path, skeleton);
    struct pk_elf_file file = {0};
    struct pk_error *error = pk_elf_open(&file, pk_buffer_string(&path));
    if (!error) {
        error = explain_unread(&file);
    } else if (access(pk_buffer_string(&package), F_OK) == 0) {
        pk_error_free(error);
        error = pk_fail("%s is gone, and libdw %s finds no such unit in %s; reading a package "
                        "takes libdw 0.191 or later",
                        path.data, dwfl_version(NULL), package.data);
    }
    pk_elf_close(&file);
    pk_buffer_fini(&package);
    pk_buffer_fini(&path);
    return error;
}

static struct pk_error *list_units(struct pk_units *units, const struct pk_binary *binary)
{
    struct pk_unit unit;
    uint64_t missing = 0;
    uint8_t type;
    int status;
    for (Dwarf_CU *at = NULL; (status = dwarf_get_units(units->dwarf, at, &at, NULL, &type,
                                                        &unit.skeleton, &unit.root)) == 0;) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        unit.is_missing = type == DW_UT_skeleton && !unit.root.addr;
        if (type == DW_UT_compile || unit.is_missing)
            unit.root = unit.skeleton;
        if (unit.is_missing && missing++ == 0)
            units->missing = explain_missing(binary, &unit.skeleton);
        *pk_vector_add(&units->list) = unit;
    }
    units->missing =
        pk_error_at(units->missing, "%s: cannot read %s split unit%s of its debug information",
                    units->path, pk_grouped(missing).text, pk_plural(missing));
    return status < 0 ? pk_units_damage(units) : NULL;
}

struct pk_error *pk_units_open(struct pk_units *units, struct pk_binary *binary)
{
    struct pk_elf_file *file = binary->debug_file.elf ? &binary->debug_file : &binary->file;
    *units = (struct pk_units){.path = file->path};
    if (!pk_elf_has_dwarf(file) && binary->stale_debug_path)
        return pk_fail("%s: its debug file %s is of another build; name the right one with "
                       "--debug-binary",
                       file->path, binary->stale_debug_path);
    if (!pk_elf_has_dwarf(file))
        return pk_fail("%s: no debug information; build with -g, or name its debug file with "
                       "--debug-binary",
                       file->path);
    PK_TRY(pk_elf_unpack(file, PK_DWARF_SECTIONS));
    units->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (!units->dwarf)
        return pk_units_damage(units);
    PK_TRY(check_supplement(units, file));
    return list_units(units, binary);
}

void pk_units_close(struct pk_units *units)
{
    dwarf_end(units->dwarf);
    pk_vector_fini(&units->list);
    pk_error_free(units->missing);
    *units = (struct pk_units){0};
}
