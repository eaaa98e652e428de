/* The names of a binary's functions, for restoring them to an MD5 profile. */
#ifndef PK_OBJECT_SYMBOL_NAMES_H
#define PK_OBJECT_SYMBOL_NAMES_H

#include "base/error.h"
#include "base/text.h"

typedef void pk_symbol_name_fn(void *context, struct pk_text name);

/* Calls VISIT for each name that a profile of the ELF file PATH could use; some may repeat. */
PK_MUST_USE struct pk_error *pk_each_symbol_name(const char *path, pk_symbol_name_fn *visit,
                                                 void *context);

#endif
