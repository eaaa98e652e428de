/*
 * Recasts fdata as a sample profile, so that one diff and one overlap serve both kinds. Each record
 * becomes a line of the function that owns it, and a call becomes that line's target too. Locals
 * lose their "/1", which changes with the order of linking, so those of one name add up.
 */
#ifndef PK_BOLT_AS_SAMPLES_H
#define PK_BOLT_AS_SAMPLES_H

#include "bolt/profile.h"
#include "sampleprof/model/profile.h"

/* Fills the empty INTO from fdata, and settles it. names/location.h says how to read its lines. */
void pk_fdata_as_samples(struct pk_profile *into, const struct pk_bolt_profile *from);

#endif
