/*
 * Training misses some of the code that production runs, and the compiler then takes that code for
 * cold. A sample profile from production says which functions those are, and they are raised: by
 * scaling their counters, or with a pseudo count if most of those are 0.
 */
#ifndef PK_INSTRPROF_TRANSFORM_SUPPLEMENT_H
#define PK_INSTRPROF_TRANSFORM_SUPPLEMENT_H

#include "base/error.h"
#include "base/log.h"
#include "instrprof/model/profile.h"

struct pk_supplement_options {
    const char *samples;     /* the path of the sample profile; NULL for no supplement */
    uint64_t min_counters;   /* a smaller function is left alone */
    uint64_t cold_threshold; /* 0 for that of the profile's summary */
    double max_zero_share;   /* of a function's counters, up to which they are scaled */
};

#define PK_SUPPLEMENT_DEFAULTS                                                                     \
    {                                                                                              \
        .min_counters = 10, .max_zero_share = 0.7                                                  \
    }

/* PROFILE is settled. */
PK_MUST_USE struct pk_error *pk_instr_supplement(struct pk_instr_profile *profile,
                                                 const struct pk_supplement_options *options,
                                                 struct pk_log *log);

#endif
