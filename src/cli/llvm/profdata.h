#ifndef PK_CLI_LLVM_PROFDATA_H
#define PK_CLI_LLVM_PROFDATA_H

#include "cli/command.h"

/* The stand-in for llvm-profdata: its command line and its defaults, on profkit's jobs. */
extern const struct pk_tool pk_llvm_profdata_tool;

#endif
