#ifndef PK_BOLT_KIND_H
#define PK_BOLT_KIND_H

#include "bolt/profile.h"
#include "kind/kind.h"

/* BOLT's profiles: fdata, and the pre-aggregated form. */
extern const struct pk_kind pk_bolt_kind;

/* The records of SUM, which is of this kind and has been edited. */
const struct pk_bolt_profile *pk_bolt_profile_of(const void *sum);

#endif
