/* Writes an instrumentation profile in either format, and says what the format cannot hold. */
#ifndef PK_INSTRPROF_FORMATS_WRITE_H
#define PK_INSTRPROF_FORMATS_WRITE_H

#include "instrprof/formats/file.h"

struct pk_instr_write_options {
    uint32_t version;    /* of the indexed format; 0 for text */
    bool lossless;       /* refuse to lose counts */
    bool is_for_looking; /* nobody expects this text to hold everything */
    bool misses_ids;     /* binary ids are worth a warning when they are lost */
    /* Leave a front-end record out of the summary if its hash has the bit of a CS record, as LLVM
     * does. */
    bool uses_llvm_summary;
    const struct pk_summary *summaries; /* by class of records; NULL to compute them */
    struct pk_log *log;
};

/* PROFILE is settled and has one shape for each name and hash. Its value sites are cut to fit. */
PK_MUST_USE struct pk_error *pk_instr_write(struct pk_instr_profile *profile,
                                            struct pk_output *output,
                                            const struct pk_instr_write_options *options);

#endif
