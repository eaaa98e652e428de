/* The figures at the top of a report. */
#ifndef PK_INSTRPROF_SHOW_STATS_H
#define PK_INSTRPROF_SHOW_STATS_H

#include "instrprof/model/summary.h"

/* Context-sensitive records count the same runs again, so each class has figures of its own. */
struct pk_class_stats {
    uint64_t functions, functions_run, pseudo_functions, counters, counters_run;
    uint64_t sites[PK_VALUE_KINDS], bitmap_bytes;
    uint64_t total, max_count, hot_threshold, cold_threshold;
};

struct pk_instr_stats {
    struct pk_class_stats classes[PK_RECORD_CLASSES];
    bool has_idle_name; /* one that --sparse would have left out */
};

/* PROFILE is settled. */
struct pk_instr_stats pk_instr_stats_of(const struct pk_instr_profile *profile);

#endif
