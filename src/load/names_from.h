#ifndef PK_LOAD_NAMES_FROM_H
#define PK_LOAD_NAMES_FROM_H

#include "kind/kind.h"

/* Interns the names in the files of --names-from: lists, profiles or ELF files. */
PK_MUST_USE struct pk_error *pk_read_known_names(struct pk_names *names,
                                                 const struct pk_options *options);

#endif
