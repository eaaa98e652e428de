/*
 * How many bytes of code each copy of a function has in a binary, without what was inlined into
 * that copy. An inlined copy is often much smaller than the function on its own, so sizes are kept
 * in a trie that runs from a function outwards through the calls at which it was inlined:
 *
 *     lex                      120 bytes on its own
 *     lex < parse:2             80 bytes where parse has inlined it
 *     lex < parse:2 < main:1    30 bytes where main has inlined both
 *
 * The longest match is the best guess at a context's size. [load:5 @ parse:2 @ lex] gets 80.
 */
#ifndef PK_SAMPLEPROF_PREINLINE_CODE_SIZES_H
#define PK_SAMPLEPROF_PREINLINE_CODE_SIZES_H

#include "base/table.h"
#include "names/location.h"

/* A function, by the MD5 of its name, and its call of the frame before. The first has no site. */
struct pk_size_frame {
    uint64_t md5;
    pk_loc site;
};

/* Innermost first. */
typedef PK_VECTOR(struct pk_size_frame) pk_size_frames;

/* Starts zeroed. */
struct pk_code_sizes {
    PK_TABLE(struct pk_size_node) nodes;
};

/* Adding 0 bytes says that the copy exists, and was optimised away. */
void pk_code_sizes_add(struct pk_code_sizes *sizes, const pk_size_frames *frames, uint64_t bytes);
/* Without a match this is the size of some other copy, as in llvm-profgen. */
uint64_t pk_code_sizes_find(const struct pk_code_sizes *sizes, const pk_size_frames *frames);
void pk_code_sizes_fini(struct pk_code_sizes *sizes);

#endif
