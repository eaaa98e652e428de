#include "layout/namesakes.h"

void pk_namesakes_init(struct pk_namesakes *namesakes, struct pk_binary *binary,
                       const struct pk_block_map *map, struct pk_log *log)
{
    *namesakes = (struct pk_namesakes){.binary = binary, .log = log};
    for (size_t i = 0; i < map->functions.count; i++) {
        uint64_t entry = map->blocks.items[map->functions.items[i].first_block].start;
        struct pk_symbols symbols = pk_symbols_at(binary, entry);
        for (size_t j = 0; j < symbols.count; j++) {
            pk_name name = pk_names_intern_verbatim(&namesakes->names, symbols.items[j].name);
            if (name == namesakes->bearers.count)
                *pk_vector_add(&namesakes->bearers) = (pk_addresses){0};
            pk_addresses *bearers = pk_vector_at(&namesakes->bearers, name);
            *pk_vector_add(bearers) = entry;
        }
    }
}

void pk_namesakes_fini(struct pk_namesakes *namesakes)
{
    for (size_t i = 0; i < namesakes->bearers.count; i++)
        pk_vector_fini(&namesakes->bearers.items[i]);
    pk_vector_fini(&namesakes->bearers);
    pk_names_fini(&namesakes->names);
    if (namesakes->has_opened_units)
        pk_unit_names_close(&namesakes->units);
}

/* As clang compares it: without a leading "./". NULL if unknown. */
static const char *unit_at(struct pk_namesakes *namesakes, uint64_t entry)
{
    if (!namesakes->has_opened_units) {
        struct pk_error *error = pk_unit_names_open(&namesakes->units, namesakes->binary);
        if (error)
            pk_log_warning(namesakes->log, "%s", error->message);
        pk_error_free(error);
        namesakes->has_opened_units = true;
    }
    const char *name = pk_unit_name_at(&namesakes->units, entry);
    while (name && name[0] == '.' && name[1] == '/')
        name += 1 + strspn(name + 1, "/");
    return name;
}

/* The entries of the functions named like SYMBOL, which must belong to a mapped function. */
static const pk_addresses *bearers_of(struct pk_namesakes *namesakes,
                                      const struct pk_symbol *symbol)
{
    pk_name name = pk_names_intern_verbatim(&namesakes->names, symbol->name);
    return pk_vector_at(&namesakes->bearers, name);
}

const char *pk_unit_to_name(struct pk_namesakes *namesakes, uint64_t entry)
{
    struct pk_symbols symbols = pk_symbols_at(namesakes->binary, entry);
    for (size_t i = 0; i < symbols.count; i++)
        if (symbols.items[i].is_local || bearers_of(namesakes, &symbols.items[i])->count > 1)
            return unit_at(namesakes, entry);
    return NULL;
}

bool pk_tells_apart(struct pk_namesakes *namesakes, uint64_t entry, const char *unit)
{
    struct pk_symbols symbols = pk_symbols_at(namesakes->binary, entry);
    for (size_t i = 0; i < symbols.count; i++) {
        const pk_addresses *bearers = bearers_of(namesakes, &symbols.items[i]);
        for (size_t j = 0; j < bearers->count; j++) {
            if (bearers->items[j] == entry)
                continue;
            const char *other = unit ? unit_at(namesakes, bearers->items[j]) : NULL;
            if (!unit || (other && strcmp(unit, other) == 0))
                return false;
        }
    }
    return true;
}
