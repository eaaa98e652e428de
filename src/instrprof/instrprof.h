/*
 * Instrumentation profiles: exact counts from a program that was built to count, for PGO and for
 * coverage. model/ has them in memory, raw/ and formats/ in files, and kind.c joins those to jobs.
 */
#ifndef PK_INSTRPROF_INSTRPROF_H
#define PK_INSTRPROF_INSTRPROF_H

#include "instrprof/formats/indexed.h"
#include "instrprof/formats/versions.h"
#include "instrprof/formats/write.h"
#include "instrprof/options.h"
#include "instrprof/raw/raw.h"
#include "instrprof/show/stats.h"

struct pk_flawed_input {
    const char *path;
    bool is_empty;
    struct pk_raw_gaps gaps;
};

/* One input, or the sum of several. */
struct pk_instrprof {
    struct pk_instr_profile profile;
    struct pk_instr_file_info info; /* in a sum, of the first input that has records */
    struct pk_census *census;       /* only for a report in llvm-profdata's style */
    bool has_fractions;             /* among the weights of the job */

    /* Only in a part. */
    pk_runs runs;
    struct pk_instr_input input;

    /* Only in a sum. */
    struct pk_raw_cache *cache;
    pk_strings paths;            /* by position; NULL for an input that was skipped */
    const char *model_path;      /* of the input that the info is of */
    const char *path_without_id; /* the first input that has records and no build id; or NULL */
    struct pk_version_need need; /* after editing, never zeros */
    bool has_unlabelled_input;   /* text, which does not say what made it */
    bool has_old_bitmaps;        /* in the order of indexed version 11 */
    struct pk_instr_stats whole; /* from before the patterns, if a report needs that */
    struct pk_summary kept_summaries[PK_RECORD_CLASSES]; /* likewise, for --keep-summary */
    bool has_correlated_input, has_indexed_input, has_text_input, has_uniform_counters;
    PK_VECTOR(struct pk_flawed_input) flawed_inputs;
    struct pk_instr_writing writing; /* once it is prepared for its output */
};

/* Whether SUM has the MC/DC bitmaps of LLVM 18 beside profiles of a later release. */
static inline bool pk_mixes_bitmaps(const struct pk_instrprof *sum)
{
    return sum->has_old_bitmaps && sum->need.least > PK_INDEXED_BITMAPS;
}

#endif
