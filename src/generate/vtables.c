#include "generate/vtables.h"

#include "base/sort.h"
#include "object/symbol_table.h"

/* The symbols that the Itanium C++ ABI gives to vtables, by start. */
static pk_symbol_table list_vtables(const struct pk_binary *binary)
{
    pk_symbol_table symbols = {0};
    pk_read_symbol_table(binary, &symbols);
    size_t kept = 0;
    for (size_t i = 0; i < symbols.count; i++)
        if (pk_text_starts_with(symbols.items[i].name, "_ZTV"))
            symbols.items[kept++] = symbols.items[i];
    symbols.count = kept;
    pk_sort(symbols.items, symbols.count, sizeof *symbols.items, pk_compare_starts);
    return symbols;
}

uint64_t pk_count_vtables(struct pk_accumulator *accumulator, struct pk_symbolizer *symbolizer,
                          const struct pk_counts *accesses)
{
    pk_symbol_table vtables = list_vtables(symbolizer->program->binary);
    uint64_t counted = 0;
    for (size_t i = 0; i < accesses->count; i++) {
        const struct pk_count *access = &accesses->items[i];
        uint64_t data = access->key[1];
        size_t below = pk_count_up_to(&vtables, data);
        const struct pk_table_symbol *vtable = below ? &vtables.items[below - 1] : NULL;
        if (!vtable || data - vtable->start >= vtable->size)
            continue;
        struct pk_source_location location =
            pk_symbolize_insn(symbolizer, pk_insn_around(symbolizer->program, access->key[0]));
        if (location.scope == PK_NONE)
            continue;
        pk_accumulator_add_vtable(accumulator, location.scope, location.loc,
                                  pk_names_intern(symbolizer->names, vtable->name), access->count);
        pk_add_to(&counted, access->count);
    }
    pk_vector_fini(&vtables);
    return counted;
}
