/* The figures and words that describe a profile as a whole. */
#ifndef PK_SAMPLEPROF_SHOW_STATS_H
#define PK_SAMPLEPROF_SHOW_STATS_H

#include "sampleprof/formats/formats.h"

struct pk_profile_stats {
    const char *path, *format, *kind;
    uint64_t bytes;
    const char *flags[10];
    size_t flag_count;
    uint64_t functions, inlinees, lines, targets, vtables, symbols;
    uint64_t samples; /* the sum of the functions' totals, of which shares are taken */
    uint64_t hot_threshold, cold_threshold;
};

struct pk_profile_stats pk_profile_stats_of(const struct pk_profile *profile, const char *path,
                                            const struct pk_file_info *info);

#endif
