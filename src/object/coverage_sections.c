#include "object/coverage_sections.h"

#include <gelf.h>

static const struct {
    const char *name;
    enum pk_cov_section_kind kind;
} SECTIONS[] = {{PK_COV_RECORDS_SECTION, PK_COV_RECORDS},
                {"__llvm_covmap", PK_COV_PATH_TABLES},
                {"__llvm_prf_names", PK_COV_NAMES},
                {"__llvm_covnames", PK_COV_NAMES}};

/* Each name is a prefix, since variants such as "armv7" and "riscv64" share a machine. */
static bool is_for(unsigned machine, const char *architecture)
{
    static const struct {
        const char *name;
        unsigned machine;
    } names[] = {{"x86_64", EM_X86_64},   {"amd64", EM_X86_64},  {"i386", EM_386},
                 {"i686", EM_386},        {"arm64", EM_AARCH64}, {"aarch64", EM_AARCH64},
                 {"arm", EM_ARM},         {"thumb", EM_ARM},     {"riscv", EM_RISCV},
                 {"powerpc64", EM_PPC64}, {"ppc64", EM_PPC64},   {"powerpc", EM_PPC},
                 {"ppc", EM_PPC},         {"s390x", EM_S390},    {"mips", EM_MIPS}};
    for (size_t i = 0; i < PK_COUNT(names); i++)
        if (pk_text_starts_with(pk_text_of(architecture), names[i].name))
            return machine == names[i].machine;
    return false;
}

static void release_object(struct pk_cov_object *object)
{
    for (int kind = 0; kind < PK_COV_SECTION_KINDS; kind++)
        pk_vector_fini(&object->sections[kind]);
}

static void list_sections(struct pk_cov_object *object, const struct pk_elf_file *file)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        struct pk_text name = pk_elf_section_name(file, section);
        GElf_Shdr header;
        for (size_t i = 0; i < PK_COUNT(SECTIONS); i++)
            if (pk_text_equal(name, pk_text_of(SECTIONS[i].name)) && gelf_getshdr(section, &header))
                *pk_vector_add(&object->sections[SECTIONS[i].kind]) = (struct pk_cov_section){
                    SECTIONS[i].name, pk_elf_contents(section), header.sh_offset};
    }
}

static struct pk_error *add_object(struct pk_cov_objects *objects, struct pk_elf_file *file,
                                   const char *architecture)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(file->elf, &header))
        return NULL;
    if (architecture && !is_for(header.e_machine, architecture))
        return pk_fail("%s: is not built for the architecture %s", file->path, architecture);
    PK_TRY(pk_elf_unpack(file, PK_OTHER_SECTIONS));
    struct pk_cov_object object = {file->path, pk_elf_byte_order(file),
                                   .build_id = pk_elf_build_id(file)};
    list_sections(&object, file);
    if (object.sections[PK_COV_PATH_TABLES].count || object.sections[PK_COV_RECORDS].count)
        *pk_vector_add(&objects->list) = object;
    else
        release_object(&object);
    return NULL;
}

struct pk_error *pk_cov_objects_open(struct pk_cov_objects *objects, const char *path,
                                     const char *architecture)
{
    PK_TRY(pk_elf_open_members(&objects->files, path));
    for (size_t i = 0; i < objects->files.count; i++)
        PK_TRY(add_object(objects, &objects->files.items[i], architecture));
    return NULL;
}

void pk_cov_objects_close(struct pk_cov_objects *objects)
{
    for (size_t i = 0; i < objects->list.count; i++)
        release_object(&objects->list.items[i]);
    for (size_t i = objects->files.count; i-- > 0;)
        pk_elf_close(&objects->files.items[i]);
    pk_vector_fini(&objects->list);
    pk_vector_fini(&objects->files);
}
