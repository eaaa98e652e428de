#ifndef PK_SAMPLEPROF_RESTORE_NAMES_H
#define PK_SAMPLEPROF_RESTORE_NAMES_H

#include "base/log.h"
#include "sampleprof/model/profile.h"

/*
 * Replaces the MD5 hashes of PROFILE by those of the KNOWN names that have them. Leaves the profile
 * settled, and no longer an MD5 profile if every name was found.
 */
void pk_profile_restore_names(struct pk_profile *profile, const struct pk_names *known,
                              struct pk_log *log);

#endif
