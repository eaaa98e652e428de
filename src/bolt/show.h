/* What is in a BOLT profile, for people or as a document. */
#ifndef PK_BOLT_SHOW_H
#define PK_BOLT_SHOW_H

#include "bolt/profile.h"
#include "kind/options.h"

/*
 * PROFILE is settled. The rows are the functions of fdata, or the records of the other form. Their
 * shares are of WHOLE.
 */
void pk_bolt_show(struct pk_output *output, const struct pk_bolt_profile *profile, uint64_t whole,
                  const char *title, const struct pk_report_options *options);

#endif
