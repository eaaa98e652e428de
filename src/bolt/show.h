/* What is in a BOLT profile, for people or as a document. */
#ifndef PK_BOLT_SHOW_H
#define PK_BOLT_SHOW_H

#include "bolt/profile.h"
#include "kind/options.h"

/* PROFILE is settled. Lists fdata's functions, or pre-aggregated records, as shares of WHOLE. */
void pk_bolt_show(struct pk_output *output, const struct pk_bolt_profile *profile, uint64_t whole,
                  const char *title, const struct pk_report_options *options);

#endif
