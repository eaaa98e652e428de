#ifndef PK_INSTRPROF_KIND_H
#define PK_INSTRPROF_KIND_H

#include "kind/kind.h"

/* Its profiles are each a struct pk_instrprof. */
extern const struct pk_kind pk_instrprof_kind;

/* Whether HEAD has a magic number or a whole record of this kind, so that no other need look. */
bool pk_is_surely_instrprof(struct pk_text head);

#endif
