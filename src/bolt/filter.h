#ifndef PK_BOLT_FILTER_H
#define PK_BOLT_FILTER_H

#include "bolt/profile.h"
#include "pattern/filter.h"

/* Keeps and removes the records of the functions that FILTER matches. PROFILE is settled. */
PK_MUST_USE struct pk_error *pk_bolt_filter(struct pk_bolt_profile *profile,
                                            struct pk_filter *filter, struct pk_log *log);

#endif
