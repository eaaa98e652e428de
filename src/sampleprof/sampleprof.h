/* The struct behind a profile of the kind in kind.h: one input, or the sum of several. */
#ifndef PK_SAMPLEPROF_SAMPLEPROF_H
#define PK_SAMPLEPROF_SAMPLEPROF_H

#include "sampleprof/formats/formats.h"
#include "sampleprof/show/stats.h"
#include "sampleprof/symbol_list.h"

/* Some of the inputs of a sum. */
struct pk_input_tally {
    const char *first;
    uint64_t count, total;
};

struct pk_sampleprof {
    struct pk_profile profile;
    struct pk_file_info info; /* of the first input; without its summary once that is untrue */

    /* Only in a sum. */
    size_t repacked_bytes; /* the size of its packs after the last repacking */
    bool has_input;
    uint32_t gcov_version;  /* the highest of the inputs in GCC's format; else 0 */
    const char *model_path; /* the first input with functions, which the others must be like */
    unsigned model_flags;
    struct pk_input_tally with_fs, without_fs; /* flow-sensitive discriminators */

    struct pk_profile_stats whole;  /* from before the patterns, if a report needs that */
    struct pk_summary kept_summary; /* likewise, for --keep-summary */
    pk_mentions mentions;           /* from before the edits */
    struct pk_writing writing;      /* once it is prepared for its output */
};

#endif
