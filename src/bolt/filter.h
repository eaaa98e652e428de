#ifndef PK_BOLT_FILTER_H
#define PK_BOLT_FILTER_H

#include "bolt/profile.h"
#include "kind/options.h"

/* Keeps and removes the functions that the filter of OPTIONS matches. PROFILE is settled. */
PK_MUST_USE struct pk_error *pk_bolt_filter(struct pk_bolt_profile *profile,
                                            const struct pk_options *options);

#endif
