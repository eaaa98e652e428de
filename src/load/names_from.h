#ifndef PK_LOAD_NAMES_FROM_H
#define PK_LOAD_NAMES_FROM_H

#include "base/log.h"
#include "sampleprof/model/profile.h"

/*
 * Spells the hashes of PROFILE with the names in PATHS: lists, profiles or ELF files. Leaves it
 * settled, and no longer an MD5 profile if every name was found.
 */
PK_MUST_USE struct pk_error *pk_restore_names(struct pk_profile *profile, const pk_strings *paths,
                                              struct pk_log *log);

#endif
