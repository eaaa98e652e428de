/*
 * Whether a profile has enough samples. A function's density is its mean line count, inlinees
 * included. The profile's is the least density among the densest functions that together hold most
 * of the line counts. With two lines of 300 and 100 in one function, and one line of 4 in another,
 * the first holds 99% of the counts, so the profile's density is 200.
 */
#ifndef PK_SAMPLEPROF_QUERY_DENSITY_H
#define PK_SAMPLEPROF_QUERY_DENSITY_H

#include "sampleprof/model/profile.h"

/* CUTOFF is the share that counts as most, in millionths. 0 for a profile without counts. */
double pk_profile_density(const struct pk_profile *profile, uint64_t cutoff);

#endif
