/* Which release of LLVM made a binary, as the compilers say in its section .comment. */
#ifndef PK_OBJECT_COMPILER_H
#define PK_OBJECT_COMPILER_H

#include "base/error.h"

struct pk_binary;

/* The release whose files suit all that compiled BINARY. 0 if it names no clang or rustc. */
uint64_t pk_llvm_release_of(const struct pk_binary *binary);
/* The same for the binary at PATH. */
PK_MUST_USE struct pk_error *pk_read_llvm_release(const char *path, uint64_t *release);

#endif
