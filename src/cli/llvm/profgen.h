/* The stand-in for llvm-profgen: "profkit generate" with that tool's defaults. */
#ifndef PK_CLI_LLVM_PROFGEN_H
#define PK_CLI_LLVM_PROFGEN_H

#include "cli/command.h"

extern const struct pk_tool pk_llvm_profgen_tool;

#endif
