#include "object/symbol_table.h"

#include <gelf.h>

void pk_read_symbol_table(const struct pk_binary *binary, pk_symbol_table *into)
{
    const struct pk_elf_file *file =
        pk_elf_section(&binary->file, ".symtab") ? &binary->file : &binary->debug_file;
    Elf_Scn *section = pk_elf_section(file, ".symtab");
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
        unsigned type = GELF_ST_TYPE(symbol.st_info);
        if (!name || !*name || symbol.st_shndx == SHN_UNDEF || type == STT_FILE ||
            type == STT_SECTION)
            continue;
        *pk_vector_add(into) = (struct pk_table_symbol){symbol.st_value,
                                                        symbol.st_size,
                                                        pk_text_of(name),
                                                        type == STT_FUNC     ? PK_FUNCTION_SYMBOL
                                                        : type == STT_NOTYPE ? PK_UNTYPED_SYMBOL
                                                                             : PK_OTHER_SYMBOL,
                                                        GELF_ST_BIND(symbol.st_info) == STB_LOCAL,
                                                        type == STT_TLS};
    }
}
