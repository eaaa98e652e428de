/*
 * The basic blocks of an x86-64 function, drawn as BOLT draws them. One linear disassembly finds
 * them. A block starts after a jump or a return, at the target of a jump, and at each case of a
 * jump table. Calls end no block. A jump straight after a conditional one stays in that one's
 * block, if both stay in the function.
 *
 *     0  test %edi, %edi      block 0
 *     2  je   b
 *     4  call g               block 4
 *     9  inc  %eax
 *     b  dec  %esi            block b, because 2 and d jump here
 *     d  jne  b
 *     f  jmp  4
 */
#ifndef PK_OBJECT_BLOCKS_H
#define PK_OBJECT_BLOCKS_H

#include "object/instructions.h"

struct pk_block {
    uint64_t start;
    uint64_t last; /* the address of its last instruction */
    bool falls_through, ends_in_call;
    bool is_entry; /* the function starts here, or code outside it jumps here */
};

typedef PK_VECTOR(struct pk_block) pk_blocks;

/* A place where a block is known to start, though the function's own code may not show it. */
struct pk_label {
    uint64_t address;
    bool is_entry;
};

typedef PK_VECTOR(struct pk_label) pk_labels;

/*
 * Appends the blocks of FUNCTION by address; none if it has bytes that are no instruction. PARTS
 * are by address too: FUNCTION and those that were split from the same source, such as its cold
 * part.
 */
void pk_find_blocks(const struct pk_binary *binary, struct pk_extent function,
                    const pk_extents *parts, const pk_labels *labels, pk_blocks *into);

#endif
