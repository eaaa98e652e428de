/*
 * The functions of a binary as BOLT finds and names them. A profile that says anything else is
 * passed over in silence, so these rules are BOLT 22's:
 *
 *     main                       the first symbol at an address; later aliases are unused
 *     parse/2                    the second local symbol called parse, by address
 *     parse.cold/1               a function of its own
 *     qsort@PLT                  an entry of the PLT
 *     __BOLT_PSEUDO_.plt         the start of a PLT, if no entry is there
 *     __BOLT_FDE_FUNCat401020    code with unwinding information, but no symbol
 */
#ifndef PK_BOLT_FUNCTIONS_H
#define PK_BOLT_FUNCTIONS_H

#include "base/buffer.h"
#include "object/blocks.h"

enum pk_bolt_origin { PK_FROM_SYMBOL, PK_FROM_PLT_ENTRY, PK_FROM_PLT_SECTION, PK_FROM_FDE };

struct pk_bolt_function {
    struct pk_extent code;
    uint64_t limit; /* it also owns the padding, up to the next function or the section's end */
    enum pk_bolt_origin origin;
    struct pk_text name;   /* of the symbol or section */
    uint32_t local_number; /* 0 for a global */
    uint32_t next_part;    /* in a ring of the hot and cold parts of one name */
};

/* Starts zeroed. The names last as long as the binary. */
struct pk_bolt_functions {
    PK_VECTOR(struct pk_bolt_function) list; /* by address, without overlaps */
    pk_addresses inner_symbols;              /* those in the middle of a function */
};

/* FUNCTIONS needs releasing even after a failure. */
PK_MUST_USE struct pk_error *pk_bolt_functions_read(struct pk_bolt_functions *functions,
                                                    const struct pk_binary *binary);
void pk_bolt_functions_fini(struct pk_bolt_functions *functions);

/* The index of the function that owns ADDRESS, or PK_NONE. */
uint32_t pk_bolt_function_at(const struct pk_bolt_functions *functions, uint64_t address);
/* As fdata spells it, with a backslash before each space and backslash. */
void pk_put_bolt_name(struct pk_buffer *buffer, const struct pk_bolt_function *function);

static inline bool pk_bolt_is_plt(const struct pk_bolt_function *function)
{
    return function->origin == PK_FROM_PLT_ENTRY || function->origin == PK_FROM_PLT_SECTION;
}

#endif
