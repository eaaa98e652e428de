/* Where the code of each compiled function is, as DWARF tells it. */
#ifndef PK_OBJECT_FUNCTION_RANGES_H
#define PK_OBJECT_FUNCTION_RANGES_H

#include "base/index.h"
#include "base/sort.h"
#include "base/text.h"
#include "base/vector.h"

/* A compiled function. Each clone of a source function is one. */
PK_ID_TYPE(pk_subprogram);

/* What made a function. A compiler that is not listed counts as clang. */
enum pk_producer { PK_CLANG, PK_RUSTC, PK_GCC, PK_ASSEMBLER, PK_PRODUCER_COUNT };

static inline bool pk_is_llvm(enum pk_producer producer)
{
    return producer == PK_CLANG || producer == PK_RUSTC;
}

/* A stretch of a function's code. A function that is split into hot and cold parts has several. */
struct pk_function_range {
    uint64_t start, end;
    struct pk_text name;        /* the linkage name or the symbol, else the source name */
    struct pk_text source_name; /* if only a symbol gave the name; else empty */
    pk_subprogram function;
    bool is_entry;         /* calls arrive at its start */
    bool lacks_first_line; /* so no line offset in the function can be known */
};

/* By start, and disjoint. */
typedef PK_VECTOR(struct pk_function_range) pk_function_ranges;

/* The range that holds ADDRESS, or NULL. */
static inline const struct pk_function_range *pk_function_range_in(const pk_function_ranges *ranges,
                                                                   uint64_t address)
{
    size_t count = pk_count_up_to(ranges, address);
    return count && address < ranges->items[count - 1].end ? &ranges->items[count - 1] : NULL;
}

#endif
