#ifndef PK_BOLT_KIND_H
#define PK_BOLT_KIND_H

#include "kind/kind.h"

/* BOLT's profiles: fdata, and the pre-aggregated form. */
extern const struct pk_kind pk_bolt_kind;

#endif
