#ifndef PK_SAMPLEPROF_FORMATS_SIZE_LIMIT_H
#define PK_SAMPLEPROF_FORMATS_SIZE_LIMIT_H

#include "sampleprof/formats/formats.h"

/* Drops as few of a settled profile's coldest functions as make its file fit LIMIT bytes. */
PK_MUST_USE struct pk_error *pk_profile_fit(struct pk_profile *profile,
                                            const struct pk_write_options *options, uint64_t limit);

#endif
