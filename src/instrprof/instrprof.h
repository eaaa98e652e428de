/*
 * Instrumentation profiles: exact counts from a program that was built to count, for PGO and for
 * coverage. model/ has them in memory, raw/ and formats/ in files, and kind.c joins those to jobs.
 */
#ifndef PK_INSTRPROF_INSTRPROF_H
#define PK_INSTRPROF_INSTRPROF_H

#include "instrprof/formats/versions.h"
#include "instrprof/formats/write.h"
#include "instrprof/options.h"
#include "instrprof/raw/raw.h"
#include "instrprof/show/stats.h"

/* One input, or the sum of several. */
struct pk_instrprof {
    struct pk_instr_profile profile;
    struct pk_instr_file_info info; /* in a sum, of the first input that has records */
    struct pk_census *census;       /* only for a report in llvm-profdata's layout */
    bool has_fractions;             /* among the weights of the job */

    /* Only in a part. */
    pk_runs runs;
    struct pk_instr_input input;

    /* Only in a sum. */
    struct pk_raw_cache *cache;
    pk_strings paths;       /* by position; NULL for an input that was skipped */
    const char *model_path; /* of the input that the info is of */
    struct pk_version_evidence evidence;
    uint32_t version;            /* that the inputs' compilers can use; set by editing */
    struct pk_instr_stats whole; /* from before the patterns, if a report needs that */
    bool has_raw_input, has_indexed_input;
    pk_strings empty_files, without_values, without_bitmaps; /* the paths of such inputs */
    struct pk_instr_writing writing; /* once it is prepared for its output */
};

#endif
