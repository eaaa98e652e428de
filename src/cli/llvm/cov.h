/* The stand-in for llvm-cov. */
#ifndef PK_CLI_LLVM_COV_H
#define PK_CLI_LLVM_COV_H

#include "cli/command.h"

extern const struct pk_tool pk_llvm_cov_tool;

#endif
