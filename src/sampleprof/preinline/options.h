/* The options of the pre-inliner. profkit-generate(1) describes each. */
#ifndef PK_SAMPLEPROF_PREINLINE_OPTIONS_H
#define PK_SAMPLEPROF_PREINLINE_OPTIONS_H

#include "base/compiler.h"

struct pk_preinline_options {
    uint64_t hot_threshold, cold_threshold;
    uint64_t growth_limit, least_limit, most_limit; /* on the size of a function after inlining */
    uint64_t previous_inlining_multiplier;
    bool uses_code_sizes; /* else a function's size is its number of lines */
    bool replays;         /* inlines what the recorded binary had inlined, and nothing else */
    bool sorts_components;
};

#define PK_PREINLINE_DEFAULTS                                                                      \
    {                                                                                              \
        .hot_threshold = 1500, .growth_limit = 12, .least_limit = 100, .most_limit = 50000,        \
        .previous_inlining_multiplier = 100, .uses_code_sizes = true, .sorts_components = true     \
    }

#endif
