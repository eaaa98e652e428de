#include "object/unit_names.h"

#include "base/sort.h"

struct pk_error *pk_unit_names_open(struct pk_unit_names *names, struct pk_binary *binary)
{
    *names = (struct pk_unit_names){0};
    PK_TRY(pk_units_open(&names->units, binary));
    ptrdiff_t at = 0;
    for (size_t i = 0; i < names->units.list.count && at == 0; i++) {
        struct pk_unit *unit = &names->units.list.items[i];
        struct pk_named_range range = {.name = dwarf_diename(&unit->root)};
        Dwarf_Addr base;
        while ((at = dwarf_ranges(&unit->skeleton, at, &base, &range.start, &range.end)) > 0)
            if (range.start < range.end && pk_binary_code_at(binary, range.start))
                *pk_vector_add(&names->ranges) = range;
    }
    pk_sort(names->ranges.items, names->ranges.count, sizeof *names->ranges.items,
            pk_compare_starts);
    return at < 0 ? pk_units_damage(&names->units) : NULL;
}

void pk_unit_names_close(struct pk_unit_names *names)
{
    pk_units_close(&names->units);
    pk_vector_fini(&names->ranges);
}

const char *pk_unit_name_at(const struct pk_unit_names *names, uint64_t address)
{
    size_t count = pk_count_up_to(&names->ranges, address);
    const struct pk_named_range *range = count ? &names->ranges.items[count - 1] : NULL;
    return range && address < range->end ? range->name : NULL;
}
