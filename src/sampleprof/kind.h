/*
 * Sample profiles, as AutoFDO and CSSPGO use them: counts by function and source location.
 *
 * model/ holds a profile in memory, formats/ reads and writes it, and transform/ and preinline/
 * change it. query/ and compare/ answer questions about it, and show/ and export/ report on it. The
 * files of this folder join those into a kind.
 */
#ifndef PK_SAMPLEPROF_KIND_H
#define PK_SAMPLEPROF_KIND_H

#include "kind/kind.h"
#include "sampleprof/formats/formats.h"
#include "sampleprof/show/stats.h"

/* The struct behind a profile of this kind. */
struct pk_sampleprof {
    struct pk_profile profile;
    struct pk_file_info info; /* of the first input */

    /* Only in a sum. */
    size_t repacked_bytes; /* what its records took when they were last added up */
    bool has_input;
    uint32_t gcov_version;  /* the highest of the inputs in GCC's format; else 0 */
    const char *model_path; /* the first input with functions, which the others must be like */
    unsigned model_flags;
    bool mixes_fs;                 /* only some inputs have flow-sensitive discriminators */
    struct pk_profile_stats whole; /* from before the patterns, if a report needs that */
};

extern const struct pk_kind pk_sampleprof_kind;

#endif
