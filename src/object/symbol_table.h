/* The whole symbol table, for those who must number or choose symbols as another tool does. */
#ifndef PK_OBJECT_SYMBOL_TABLE_H
#define PK_OBJECT_SYMBOL_TABLE_H

#include "object/binary.h"

enum pk_symbol_type { PK_FUNCTION_SYMBOL, PK_UNTYPED_SYMBOL, PK_OTHER_SYMBOL };

struct pk_table_symbol {
    uint64_t start, size;
    struct pk_text name;
    enum pk_symbol_type type;
    bool is_local;
    bool is_thread_local; /* its start is an offset, and no address */
};

typedef PK_VECTOR(struct pk_table_symbol) pk_symbol_table;

/*
 * Appends the defined symbols of .symtab in the table's order, but for those of files and sections.
 * The table is the binary's own, or else its debug file's.
 */
void pk_read_symbol_table(const struct pk_binary *binary, pk_symbol_table *into);

#endif
