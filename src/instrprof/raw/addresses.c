#include "instrprof/raw/addresses.h"

#include "base/parallel.h"
#include "base/sort.h"

struct pk_placed_function {
    uint64_t address, name_hash;
};

struct pk_placed_vtable {
    uint64_t start, size, name_hash;
};

void pk_take_addresses(struct pk_unnamed_values *unnamed, struct pk_value_site *site,
                       const uint32_t site_counts[PK_VALUE_KINDS])
{
    for (enum pk_value_kind kind = 0; kind < PK_VALUE_KINDS; kind++) {
        pk_unnamed_list *list = kind == PK_VTABLE_VALUES ? &unnamed->vtables : &unnamed->calls;
        for (size_t left = site_counts[kind]; left; left--, site++) {
            for (size_t i = 0; kind != PK_MEMOP_SIZE_VALUES && i < site->count; i++) {
                *pk_vector_add(list) =
                    (struct pk_unnamed_value){site->values[i].value, &site->values[i]};
                site->values[i].value = 0;
            }
        }
    }
}

/* Returns how many of the records have an address. FUNCTIONS has room for one more than all. */
PK_INLINE size_t gather_functions(struct pk_placed_function *functions, struct pk_raw_table table,
                                  struct pk_raw_encoding encoding)
{
    table.encoding = encoding;
    size_t count = 0;
    for (size_t i = 0; i < table.record_count; i++) {
        functions[count] = (struct pk_placed_function){pk_raw_address_at(&table, i),
                                                       pk_raw_name_hash_at(&table, i)};
        count += functions[count].address != 0;
    }
    return count;
}

void pk_map_functions(struct pk_address_map *map, const struct pk_raw_table *table)
{
    pk_vector_reserve(&map->functions, table->record_count + 1);
    struct pk_placed_function *end = map->functions.items + map->functions.count;
    map->functions.count += PK_WITH_ENCODING(table->encoding, gather_functions, end, *table);
}

void pk_map_vtables(struct pk_address_map *map, const struct pk_raw_sections *sections)
{
    struct pk_raw_encoding encoding = sections->encoding;
    for (const uint8_t *at = sections->vtables.at; at < sections->vtables.end;
         at += pk_raw_vtable_size(encoding))
        *pk_vector_add(&map->vtables) =
            (struct pk_placed_vtable){pk_load_pointer(at + 8, encoding),
                                      pk_load_u32(at + 8 + encoding.pointer_size, encoding.order),
                                      pk_load_u64(at, encoding.order)};
}

PK_ORDER(by_address, struct pk_placed_function, PK_THEN(PK_RISING(address), PK_RISING(name_hash)));

/*
 * The linker keeps records and functions in much the same order, so the sort has little to do. Of
 * functions that the linker has folded into one, the lowest hash wins, as in llvm-profdata.
 */
void pk_address_map_sort(struct pk_address_map *map)
{
    pk_sort(map->functions.items, map->functions.count, sizeof *map->functions.items, by_address);
    pk_sort(map->vtables.items, map->vtables.count, sizeof *map->vtables.items, pk_compare_starts);
}

static uint64_t vtable_at(const struct pk_address_map *map, uint64_t address)
{
    size_t count = pk_count_up_to(&map->vtables, address);
    const struct pk_placed_vtable *vtable = count ? &map->vtables.items[count - 1] : NULL;
    return vtable && address - vtable->start < vtable->size ? vtable->name_hash : 0;
}

struct naming {
    const struct pk_address_map *map;
    const struct pk_unnamed_value *calls;
};

/* Runs several branchless binary searches in step, so that their cache misses overlap. */
static void name_calls(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    enum { AT_ONCE = 8 };
    const struct naming *naming = context;
    const struct pk_placed_function *functions = naming->map->functions.items;
    size_t count = naming->map->functions.count;
    for (; first < end; first += AT_ONCE) {
        const struct pk_unnamed_value *calls = naming->calls + first;
        size_t size = PK_MIN(end - first, (size_t)AT_ONCE);
        size_t below[AT_ONCE] = {0}; /* the last function below each address */
        for (size_t left = count; left > 1; left -= left / 2)
            for (size_t i = 0; i < size; i++) {
                size_t mask = -(size_t)(functions[below[i] + left / 2].address < calls[i].address);
                below[i] += (left / 2) & mask;
            }
        for (size_t i = 0; i < size; i++) {
            size_t at = below[i] + (count && functions[below[i]].address < calls[i].address);
            if (at < count && functions[at].address == calls[i].address)
                calls[i].value->value = functions[at].name_hash;
        }
    }
}

static void keep_unnamed(pk_unnamed_list *left, const pk_unnamed_list *values)
{
    for (size_t i = 0; i < values->count; i++)
        if (!values->items[i].value->value)
            *pk_vector_add(left) = values->items[i];
}

void pk_name_values(const struct pk_address_map *map, const struct pk_unnamed_values *values,
                    struct pk_unnamed_values *left, unsigned threads)
{
    enum { CALL_BATCH = 4096 };
    pk_parallel_ranges(threads, values->calls.count, CALL_BATCH, name_calls,
                       &(struct naming){map, values->calls.items});
    for (size_t i = 0; i < values->vtables.count; i++)
        values->vtables.items[i].value->value = vtable_at(map, values->vtables.items[i].address);
    if (!left)
        return;
    keep_unnamed(&left->calls, &values->calls);
    keep_unnamed(&left->vtables, &values->vtables);
}
