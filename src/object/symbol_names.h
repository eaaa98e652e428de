/* The names of a binary's functions, for the commands that need nothing else of it. */
#ifndef PK_OBJECT_SYMBOL_NAMES_H
#define PK_OBJECT_SYMBOL_NAMES_H

#include "base/error.h"
#include "base/text.h"

typedef void pk_symbol_name_fn(void *context, struct pk_text name);

/* Calls VISIT for each name that a profile of the ELF file PATH could use; some may repeat. */
PK_MUST_USE struct pk_error *pk_each_symbol_name(const char *path, pk_symbol_name_fn *visit,
                                                 void *context);

/* Calls VISIT for each function in the symbol table of PATH or of its debug file, or fails. */
PK_MUST_USE struct pk_error *pk_each_function_symbol(const char *path, const char *debug_path,
                                                     pk_symbol_name_fn *visit, void *context);

typedef void pk_checksum_fn(void *context, uint64_t name_hash, uint64_t checksum);

/* Calls VISIT for each name in profiles of a function with pseudo probes. Fails without any. */
PK_MUST_USE struct pk_error *pk_each_probe_checksum(const char *path, pk_checksum_fn *visit,
                                                    void *context);

#endif
