/*
 * The procedure linkage table of an x86-64 binary. An entry has no symbol. It jumps through a slot
 * of the global offset table, and the dynamic relocation of that slot says where to:
 *
 *     1030: jmp *0x2fca(%rip)         4000 R_X86_64_JUMP_SLOT qsort
 */
#ifndef PK_OBJECT_PLT_H
#define PK_OBJECT_PLT_H

#include "object/binary.h"

struct pk_plt_entry {
    uint64_t start;
    struct pk_text name; /* empty for an indirect function of the binary itself */
    uint64_t resolver;   /* of such a function */
};

typedef PK_VECTOR(struct pk_plt_entry) pk_plt_entries;

/* Appends the entries whose slots have a dynamic relocation, by address. */
void pk_read_plt(const struct pk_binary *binary, pk_plt_entries *into);

#endif
