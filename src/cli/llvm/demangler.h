/* llvm-cov's -Xdemangler: a command that reads a name on each line, and writes it demangled. */
#ifndef PK_CLI_LLVM_DEMANGLER_H
#define PK_CLI_LLVM_DEMANGLER_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

/* Replaces the COUNT NAMES by what COMMAND makes of them. They then point into OUT. */
PK_MUST_USE struct pk_error *pk_run_demangler(const pk_strings *command, struct pk_text *names,
                                              size_t count, struct pk_buffer *out);

#endif
