/*
 * A loss is anything that goes missing between the inputs and the program that reads the output. No
 * step decides what to do about its own. It notes the fact in the job's ledger (ledger.h) and goes
 * on. Before any output is begun, the ledger is judged by a rule for each kind of loss (policy.h):
 * the job goes on in silence, says what went, or fails. profkit-losses(7) has the rules.
 */
#ifndef PK_LOSS_LOSS_H
#define PK_LOSS_LOSS_H

#include "base/text.h"

enum pk_loss_kind {
    /* In reading and summing. */
    PK_LOSS_BAD_INPUT,
    PK_LOSS_OTHER_SORT,
    PK_LOSS_EMPTY_INPUT,
    PK_LOSS_BAD_RECORDS,
    PK_LOSS_MISSING_VALUES,
    PK_LOSS_MISSING_RECORDS,
    PK_LOSS_IDLE_RECORDS,
    PK_LOSS_FS_MIX,
    PK_LOSS_CHECKSUMS,
    PK_LOSS_ZERO_CHECKSUMS,
    PK_LOSS_SHAPES,
    PK_LOSS_SATURATION,
    PK_LOSS_SCALING,
    PK_LOSS_ROUNDING,
    PK_LOSS_COVERAGE_WEIGHTS,

    /* In editing. */
    PK_LOSS_PATTERNS,
    PK_LOSS_TRIMMING,
    PK_LOSS_SHARD,
    PK_LOSS_CALLERS,
    PK_LOSS_NESTING,
    PK_LOSS_TRACES,
    PK_LOSS_REPAIR,

    /* In writing. */
    PK_LOSS_FLAGS,
    PK_LOSS_SYMBOL_LIST,
    PK_LOSS_METADATA,
    PK_LOSS_MD5_NAMES,
    PK_LOSS_SPELLINGS,
    PK_LOSS_TOTALS,
    PK_LOSS_DOTTED_NAMES,
    PK_LOSS_SOURCE_FILES,
    PK_LOSS_VERSION,
    PK_LOSS_VERSION_GUESS,
    PK_LOSS_BITMAPS,
    PK_LOSS_FRONT_END_HASHES,
    PK_LOSS_PSEUDO_COUNTS,
    PK_LOSS_BINARY_IDS,
    PK_LOSS_RARE_VALUES,
    PK_LOSS_UNUSABLE_NAMES,

    /* In making a profile from recordings. */
    PK_LOSS_RECORDING,
    PK_LOSS_OTHER_BUILD,
    PK_LOSS_SAMPLES,
    PK_LOSS_UNUSABLE_SAMPLES,
    PK_LOSS_MISFIT,
    PK_LOSS_DEBUG_INFO,
    PK_LOSS_FIRST_LINES,
    PK_LOSS_RUST_NAMES,
    PK_LOSS_INITIALIZERS,

    /* In reporting coverage. */
    PK_LOSS_MISMATCH,
    PK_LOSS_MISSING_BINARY,

    PK_LOSS_KINDS
};

/* A field that is 0 or NULL is unknown, or has no meaning for the kind. */
struct pk_loss {
    enum pk_loss_kind kind;
    bool is_asked;    /* an option chose it */
    bool is_expected; /* it surprises nobody, as when a pattern names it, or harms nothing */

    const char *unit;              /* what the next two count, in the singular: "function" */
    uint64_t records, all_records; /* that it touches, and of how many */
    uint64_t total, added;         /* by which it lowers the profile's total, or raises it */
    double percent;                /* its share of the whole, in the measure that suits its kind */

    const char *file;       /* that it comes from, or that cannot hold it */
    struct pk_text example; /* the name of a function */
    const char *cause;      /* such as an option, or what is wrong with an input */
    const char *remedy;     /* if the step knows a better way out than that of the kind */
};

#endif
