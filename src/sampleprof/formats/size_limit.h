#ifndef PK_SAMPLEPROF_FORMATS_SIZE_LIMIT_H
#define PK_SAMPLEPROF_FORMATS_SIZE_LIMIT_H

#include "sampleprof/formats/formats.h"

/* Drops the coldest functions of a settled profile, as few as make it fit LIMIT bytes when written.
 */
PK_MUST_USE struct pk_error *pk_profile_fit(struct pk_profile *profile,
                                            const struct pk_write_options *options, uint64_t limit);

#endif
