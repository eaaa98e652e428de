/* The options that only instrumentation profiles understand. profkit-merge(1) describes each. */
#ifndef PK_INSTRPROF_OPTIONS_H
#define PK_INSTRPROF_OPTIONS_H

#include "instrprof/raw/correlation.h"
#include "instrprof/transform/supplement.h"

struct pk_instrprof_options {
    /* Reading. */
    struct pk_correlation_options correlation;
    struct pk_trace_limits trace_limits;
    bool keeps_file_order; /* of a single input, whose records are then neither added nor sorted */

    /* Editing. */
    bool sparse, keeps_vtable_names;
    struct pk_supplement_options supplement;

    /* Writing. */
    uint64_t indexed_version; /* 0 if it is not given */
    bool writes_previous_version;
    bool uses_llvm_summary; /* see formats/file.h */

    bool compares_cs_records;  /* and not the plain ones */
    bool overlaps_all_records; /* see compare/overlap.h */
};

#define PK_INSTRPROF_DEFAULTS                                                                      \
    {                                                                                              \
        .trace_limits = {.count = 100, .length = 10000}, .keeps_vtable_names = true,               \
        .supplement = PK_SUPPLEMENT_DEFAULTS                                                       \
    }

#endif
