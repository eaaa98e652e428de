/* LLVM's @FILE arguments. */
#ifndef PK_CLI_LLVM_RESPONSE_FILES_H
#define PK_CLI_LLVM_RESPONSE_FILES_H

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"

/* Appends ARGUMENT, or the words of the file that it names. New strings live in ARENA. */
PK_MUST_USE struct pk_error *pk_expand_argument(pk_strings *arguments, const char *argument,
                                                struct pk_arena *arena);

#endif
