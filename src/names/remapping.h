/* A remapping file: lines of "OLD NEW". Renamings do not chain, and the first for a name wins. */
#ifndef PK_NAMES_REMAPPING_H
#define PK_NAMES_REMAPPING_H

#include "base/error.h"
#include "base/text.h"

/* The names last only for the call. */
typedef void pk_renaming_fn(void *context, struct pk_text old_name, struct pk_text new_name);

PK_MUST_USE struct pk_error *pk_read_remapping(const char *path, pk_renaming_fn *visit,
                                               void *context);

#endif
