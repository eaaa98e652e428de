#include "object/plt.h"

#include <gelf.h>

#include "base/sort.h"
#include "object/instructions.h"

/* Every linker's entries are a multiple of this long, and may begin with an endbr64. */
enum { ENTRY_ALIGNMENT = 8 };

/* Lists what the dynamic relocations of SECTION bind, each as an entry that starts at its slot. */
static void read_slots(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, pk_plt_entries *slots)
{
    Elf_Scn *table = elf_getscn(elf, header->sh_link);
    GElf_Shdr table_header;
    if (!gelf_getshdr(table, &table_header) || table_header.sh_type != SHT_DYNSYM)
        return;
    Elf_Data *relocations = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        if (type == R_X86_64_IRELATIVE)
            *pk_vector_add(slots) = (struct pk_plt_entry){
                .start = relocation.r_offset, .resolver = (uint64_t)relocation.r_addend};
        GElf_Sym symbol;
        if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) ||
            !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
            continue;
        const char *name = elf_strptr(elf, table_header.sh_link, symbol.st_name);
        if (name && *name)
            *pk_vector_add(slots) =
                (struct pk_plt_entry){.start = relocation.r_offset, .name = pk_text_of(name)};
    }
}

static void read_entries(const struct pk_binary *binary, const struct pk_code *code,
                         const pk_plt_entries *slots, pk_plt_entries *into)
{
    pk_instructions instructions = {0};
    pk_disassemble(binary, code->start, code->end, &instructions);
    for (size_t i = 0; i < instructions.count; i++) {
        const struct pk_instruction *jump = &instructions.items[i];
        if (!pk_is_indirect_jump(jump))
            continue;
        uint64_t slot = pk_reference_at(binary, jump->address).address;
        size_t count = pk_count_up_to(slots, slot);
        if (!count || slots->items[count - 1].start != slot)
            continue;
        struct pk_plt_entry entry = slots->items[count - 1];
        entry.start = jump->address - (jump->address - code->start) % ENTRY_ALIGNMENT;
        *pk_vector_add(into) = entry;
    }
    pk_vector_fini(&instructions);
}

void pk_read_plt(const struct pk_binary *binary, pk_plt_entries *into)
{
    pk_plt_entries slots = {0};
    Elf *elf = binary->file.elf;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
            read_slots(elf, section, &header, &slots);
    pk_sort(slots.items, slots.count, sizeof *slots.items, pk_compare_starts);
    for (size_t i = 0; i < binary->code.count; i++)
        if (binary->code.items[i].is_stubs)
            read_entries(binary, &binary->code.items[i], &slots, into);
    pk_vector_fini(&slots);
}
