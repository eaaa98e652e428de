#include "object/binary.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <libdeflate.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/sort.h"
#include "object/debug_paths.h"

static struct pk_error *open_linked(struct pk_elf_file *file, const char *path)
{
    PK_TRY(pk_elf_open(file, path));
    GElf_Ehdr header;
    struct pk_error *error =
        gelf_getehdr(file->elf, &header) && (header.e_type == ET_EXEC || header.e_type == ET_DYN)
            ? pk_elf_unpack(file, PK_OTHER_SECTIONS)
            : pk_fail("%s: not an executable or a shared object; give the linked program", path);
    if (error)
        pk_elf_close(file);
    return error;
}

struct pk_text pk_binary_section(const struct pk_binary *binary, const char *name)
{
    Elf_Scn *section = pk_elf_section(&binary->file, name);
    return pk_elf_contents(section ? section : pk_elf_section(&binary->debug_file, name));
}

struct pk_section_range pk_binary_section_range(const struct pk_binary *binary, const char *name)
{
    Elf *elf = binary->file.elf;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) &&
            pk_text_equal(pk_elf_section_name(&binary->file, section), pk_text_of(name)))
            return (struct pk_section_range){header.sh_addr, header.sh_size};
    return (struct pk_section_range){0};
}

struct pk_text pk_binary_debug_section(const struct pk_binary *binary, const char *name)
{
    char full_name[32];
    snprintf(full_name, sizeof full_name, ".debug_%s", name);
    struct pk_text contents = pk_binary_section(binary, full_name);
    snprintf(full_name, sizeof full_name, ".zdebug_%s", name);
    return contents.length ? contents : pk_binary_section(binary, full_name);
}

/* A debug file keeps the place of each section, and an unstripped binary its bytes too. */
static bool has_same_code(const struct pk_binary *binary)
{
    size_t found = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->debug_file.elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
            !header.sh_size)
            continue;
        const struct pk_code *code = pk_binary_code_at(binary, header.sh_addr);
        struct pk_text bytes = pk_elf_contents(section);
        if (!code || code->start != header.sh_addr || code->end - code->start != header.sh_size ||
            memcmp(code->bytes, bytes.start, bytes.length) != 0)
            return false;
        found++;
    }
    return found == binary->code.count;
}

/*
 * Why the open debug file is not of the binary's build, or NULL. Build ids decide if both files
 * have one, since tools such as dwz change a debug file later. Otherwise the checksum in
 * .gnu_debuglink does, for the file that the link names. Any other must at least have the same
 * code.
 */
static const char *debug_file_mismatch(const struct pk_binary *binary)
{
    assert(binary->debug_file.path);
    struct pk_text id = pk_elf_build_id(&binary->debug_file);
    if (id.length && binary->build_id.length)
        return pk_text_equal(id, binary->build_id) ? NULL : "their build ids differ";
    GElf_Word checksum;
    size_t size = 0;
    const char *bytes = elf_rawfile(binary->debug_file.elf, &size);
    const char *link = dwelf_elf_gnu_debuglink(binary->file.elf, &checksum);
    if (link && strcmp(basename(link), basename(binary->debug_file.path)) == 0 &&
        checksum != libdeflate_crc32(0, bytes, size))
        return "its checksum is not the one in .gnu_debuglink";
    return has_same_code(binary) ? NULL : "their code differs";
}

static struct pk_error *open_debug_file(struct pk_binary *binary, const char *path)
{
    PK_TRY(open_linked(&binary->debug_file, path));
    const char *mismatch = debug_file_mismatch(binary);
    if (!mismatch)
        return NULL;
    pk_elf_close(&binary->debug_file);
    if (!binary->stale_debug_path)
        binary->stale_debug_path = pk_copy_string(path, strlen(path));
    return pk_fail("%s: not the debug file of %s: %s", path, binary->file.path, mismatch);
}

/* Opens the debug file at PATH if none is open yet and it fits. */
static void try_debug_file(struct pk_binary *binary, const char *path)
{
    if (!binary->debug_file.elf)
        pk_error_free(open_debug_file(binary, path));
    if (!pk_elf_has_dwarf(&binary->debug_file))
        pk_elf_close(&binary->debug_file);
}

/* Looks where GDB does. */
static void find_debug_file(struct pk_binary *binary)
{
    struct pk_buffer path = {0};
    if (binary->build_id.length && pk_find_by_build_id(&path, binary->build_id, &(pk_strings){0}))
        try_debug_file(binary, pk_buffer_string(&path));
    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(binary->file.elf, &checksum);
    char *folder = link ? realpath(binary->file.path, NULL) : NULL;
    if (folder) {
        static const char *const around[][2] = {{"", ""}, {"", "/.debug"}, {PK_DEBUG_ROOT, ""}};
        *strrchr(folder, '/') = '\0';
        for (size_t i = 0; i < PK_COUNT(around); i++) {
            path.size = 0;
            pk_put_format(&path, "%s%s%s/%s", around[i][0], folder, around[i][1], link);
            try_debug_file(binary, pk_buffer_string(&path));
        }
    }
    free(folder);
    pk_buffer_fini(&path);
}

static void read_segments(struct pk_binary *binary)
{
    GElf_Ehdr file;
    GElf_Phdr header;
    binary->is_library = gelf_getehdr(binary->file.elf, &file) && file.e_type == ET_DYN;
    binary->load_address = UINT64_MAX;
    for (int i = 0; gelf_getphdr(binary->file.elf, i, &header); i++) {
        binary->is_library &= header.p_type != PT_INTERP;
        if (header.p_type == PT_LOAD)
            binary->load_address = PK_MIN(binary->load_address, header.p_vaddr);
        if (header.p_type == PT_LOAD && !binary->nonzero_load_page)
            binary->nonzero_load_page = header.p_vaddr - header.p_vaddr % PK_ELF_PAGE_BYTES;
        if (header.p_type == PT_LOAD && header.p_flags & PF_X)
            *pk_vector_add(&binary->segments) =
                (struct pk_segment){header.p_vaddr, header.p_offset, header.p_filesz};
    }
}

static void read_code(struct pk_binary *binary)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->file.elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
            continue;
        struct pk_text bytes = pk_elf_contents(section);
        if (header.sh_addr + bytes.length > header.sh_addr)
            *pk_vector_add(&binary->code) = (struct pk_code){
                header.sh_addr, header.sh_addr + bytes.length, (const uint8_t *)bytes.start,
                pk_text_starts_with(pk_elf_section_name(&binary->file, section), ".plt")};
    }
    pk_sort(binary->code.items, binary->code.count, sizeof(struct pk_code), pk_compare_starts);
}

PK_ORDER(compare_symbols, struct pk_symbol,
         PK_THEN(PK_RISING(start), pk_text_compare(a->name, b->name)));

/* False if FILE has no such table. */
static bool read_symbols(struct pk_binary *binary, const struct pk_elf_file *file,
                         const char *table)
{
    Elf_Scn *section = pk_elf_section(file, table);
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return false;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
        if (!name || !*name || symbol.st_shndx == SHN_UNDEF)
            continue;
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            *pk_vector_add(&binary->symbols) = (struct pk_symbol){
                symbol.st_value, symbol.st_value + symbol.st_size, pk_text_of(name),
                GELF_ST_BIND(symbol.st_info) == STB_LOCAL &&
                    GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT};
        else if (strcmp(name, "__llvm_fs_discriminator__") == 0)
            binary->has_fs_discriminators = true;
        else if (strcmp(name, "_text") == 0)
            binary->kernel_text = symbol.st_value;
        else if (strcmp(name, "_stext") == 0)
            binary->kernel_stext = symbol.st_value;
    }
    pk_sort(binary->symbols.items, binary->symbols.count, sizeof(struct pk_symbol),
            compare_symbols);
    return true;
}

static enum pk_machine machine_of(Elf *elf)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header) || header.e_ident[EI_DATA] != ELFDATA2LSB)
        return PK_OTHER_MACHINE;
    return header.e_machine == EM_X86_64    ? PK_X86_64
           : header.e_machine == EM_AARCH64 ? PK_AARCH64
                                            : PK_OTHER_MACHINE;
}

struct pk_error *pk_binary_peek(struct pk_binary *binary, const char *path)
{
    *binary = (struct pk_binary){0};
    PK_TRY(open_linked(&binary->file, path));
    binary->machine = machine_of(binary->file.elf);
    binary->build_id = pk_elf_build_id(&binary->file);
    read_segments(binary);
    read_code(binary);
    return NULL;
}

struct pk_error *pk_binary_open(struct pk_binary *binary, const char *path, const char *debug_path)
{
    PK_TRY(pk_binary_peek(binary, path));
    if (debug_path) {
        struct pk_error *error = open_debug_file(binary, debug_path);
        if (error) {
            pk_binary_close(binary);
            return error;
        }
    } else if (!pk_elf_has_dwarf(&binary->file)) {
        find_debug_file(binary);
    }
    binary->has_symbol_table = read_symbols(binary, &binary->debug_file, ".symtab") ||
                               read_symbols(binary, &binary->file, ".symtab");
    if (!binary->has_symbol_table)
        read_symbols(binary, &binary->file, ".dynsym");
    return NULL;
}

void pk_binary_close(struct pk_binary *binary)
{
    pk_elf_close(&binary->file);
    pk_elf_close(&binary->debug_file);
    free(binary->stale_debug_path);
    pk_vector_fini(&binary->segments);
    pk_vector_fini(&binary->code);
    pk_vector_fini(&binary->symbols);
    *binary = (struct pk_binary){0};
}

struct pk_error *pk_require_symbol_table(const struct pk_binary *binary)
{
    if (binary->has_symbol_table)
        return NULL;
    return pk_fail(
        "%s: has no symbol table; give the binary as it was before stripping, or name its "
        "debug file with --debug-binary",
        binary->file.path);
}

const struct pk_code *pk_binary_code_at(const struct pk_binary *binary, uint64_t address)
{
    size_t count = pk_count_up_to(&binary->code, address);
    return count && address < binary->code.items[count - 1].end ? &binary->code.items[count - 1]
                                                                : NULL;
}

struct pk_text pk_binary_data_at(const struct pk_binary *binary, uint64_t address)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->file.elf, section));) {
        if (!gelf_getshdr(section, &header) || address - header.sh_addr >= header.sh_size ||
            (header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) != SHF_ALLOC)
            continue;
        struct pk_text bytes = pk_elf_contents(section);
        if (address - header.sh_addr < bytes.length)
            return pk_text_between(bytes.start + (address - header.sh_addr), pk_text_end(bytes));
    }
    return (struct pk_text){0};
}

struct pk_symbols pk_symbols_at(const struct pk_binary *binary, uint64_t address)
{
    size_t end = pk_count_up_to(&binary->symbols, address), first = end;
    while (first && binary->symbols.items[first - 1].start == address)
        first--;
    return (struct pk_symbols){first < end ? &binary->symbols.items[first] : NULL, end - first};
}
