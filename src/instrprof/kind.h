#ifndef PK_INSTRPROF_KIND_H
#define PK_INSTRPROF_KIND_H

#include "kind/kind.h"

/* Its profiles are each a struct pk_instrprof. */
extern const struct pk_kind pk_instrprof_kind;

#endif
