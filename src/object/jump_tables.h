/*
 * Where the indirect jumps of an x86-64 function may go. Compilers make two kinds of table:
 *
 *     lea    table(%rip), %rcx            jmp  *table(,%rax,8)
 *     movslq (%rcx,%rax,4), %rax
 *     add    %rcx, %rax                   table: .quad case0, case1
 *     jmp    *%rax
 *
 *     table: .long case0 - table, case1 - table
 *
 * No registers are followed. Any data that the function refers to is tried as a table, which ends
 * at the first entry that is not an instruction of the function, or where other data begins.
 */
#ifndef PK_OBJECT_JUMP_TABLES_H
#define PK_OBJECT_JUMP_TABLES_H

#include "object/instructions.h"

/* CODE is all the PARTS of a function, by address. Appends to TARGETS, in no order. */
void pk_read_jump_tables(const struct pk_binary *binary, const pk_extents *parts,
                         const pk_instructions *code, pk_addresses *targets);

#endif
