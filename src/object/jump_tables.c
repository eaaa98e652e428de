#include "object/jump_tables.h"

#include "base/byte_order.h"
#include "base/sort.h"

enum { OFFSET_BYTES = 4, POINTER_BYTES = 8 };

typedef PK_VECTOR(struct pk_reference) reference_vector;

struct search {
    const struct pk_binary *binary;
    const pk_extents *parts;
    const pk_instructions *code;
    reference_vector own;  /* what the function refers to */
    reference_vector ends; /* the same, and what its neighbours refer to */
};

static void add_references(const struct pk_binary *binary, const pk_instructions *code,
                           reference_vector *into)
{
    for (size_t i = 0; i < code->count; i++) {
        struct pk_reference reference = pk_reference_at(binary, code->items[i].address);
        if (reference.kind != PK_NO_REFERENCE)
            *pk_vector_add(into) = reference;
    }
}

static void sort_references(reference_vector *references)
{
    references->count = pk_sort_distinct(references->items, references->count,
                                         sizeof *references->items, pk_compare_starts);
}

/* clang lets a case that cannot happen point just past the function. */
static bool is_case(const struct search *search, uint64_t address)
{
    for (size_t i = 0; i < search->parts->count; i++)
        if (address == search->parts->items[i].end)
            return true;
    return pk_find_instruction(search->code, address) != NULL;
}

/* Appends the entries of the table at START, and returns how many bytes they take. */
static size_t read_table(const struct search *search, uint64_t start, size_t entry_bytes,
                         pk_addresses *targets)
{
    struct pk_text data = pk_binary_data_at(search->binary, start);
    size_t next = pk_count_up_to(&search->ends, start);
    if (next < search->ends.count)
        data.length = PK_MIN(data.length, search->ends.items[next].address - start);
    size_t size = 0;
    for (; size + entry_bytes <= data.length; size += entry_bytes) {
        const uint8_t *entry = (const uint8_t *)data.start + size;
        uint64_t target = entry_bytes == POINTER_BYTES
                              ? pk_load_u64(entry, PK_LITTLE_ENDIAN)
                              : start + (uint64_t)(int32_t)pk_load_u32(entry, PK_LITTLE_ENDIAN);
        if (!is_case(search, target))
            break;
        *pk_vector_add(targets) = target;
    }
    return size;
}

/* Returns the size of the longest table of offsets. */
static size_t read_tables(const struct search *search, pk_addresses *targets)
{
    size_t longest = 0;
    for (size_t i = 0; i < search->own.count; i++) {
        struct pk_reference reference = search->own.items[i];
        read_table(search, reference.address, POINTER_BYTES, targets);
        if (reference.kind != PK_RELATIVE_REFERENCE)
            continue;
        size_t size = read_table(search, reference.address, OFFSET_BYTES, targets);
        longest = PK_MAX(longest, size);
    }
    return longest;
}

/*
 * If a table of N bytes runs on into the next function's, those offsets are added to a base that is
 * N too low, and may seem to be cases. Only a function that starts within N bytes can do that.
 */
static void add_neighbours(struct search *search, uint64_t end, size_t reach)
{
    const struct pk_binary *binary = search->binary;
    pk_instructions code = {0};
    for (size_t i = pk_count_up_to(&binary->symbols, end - 1);
         i < binary->symbols.count && binary->symbols.items[i].start - end < reach; i++)
        pk_disassemble(binary, binary->symbols.items[i].start, binary->symbols.items[i].end, &code);
    add_references(binary, &code, &search->ends);
    pk_vector_fini(&code);
}

void pk_read_jump_tables(const struct pk_binary *binary, const pk_extents *parts,
                         const pk_instructions *code, pk_addresses *targets)
{
    struct search search = {.binary = binary, .parts = parts, .code = code};
    add_references(binary, code, &search.own);
    sort_references(&search.own);
    for (size_t i = 0; i < search.own.count; i++)
        *pk_vector_add(&search.ends) = search.own.items[i];

    /* The first reading only tells how far to look for neighbours. */
    size_t earlier = targets->count, reach = read_tables(&search, targets);
    targets->count = earlier;
    for (size_t i = 0; i < parts->count; i++)
        add_neighbours(&search, parts->items[i].end, reach);
    sort_references(&search.ends);
    read_tables(&search, targets);
    pk_vector_fini(&search.own);
    pk_vector_fini(&search.ends);
}
