/* Chooses how a sample profile is stored, from the options, the output's name and the inputs. */
#ifndef PK_SAMPLEPROF_ENCODING_H
#define PK_SAMPLEPROF_ENCODING_H

#include "sampleprof/options.h"

/* What is known of the profile. A zeroed struct knows nothing. */
struct pk_encoding_hints {
    const struct pk_encoding *first_input; /* to keep if nothing else decides; or NULL */
    uint32_t gcov_version;                 /* of the inputs in GCC's format; or 0 */
    const struct pk_profile *profile;      /* settled; or NULL */
};

/* PATH is NULL for standard output. */
struct pk_encoding pk_encoding_choose(const char *path, const struct pk_encoding_hints *hints,
                                      const struct pk_options *options);

#endif
