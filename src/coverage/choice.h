/*
 * Which functions of a build a report has. Of those with one name and one list of paths it takes
 * the first that fits, as llvm-cov does. But no unused function hides one that has code.
 */
#ifndef PK_COVERAGE_CHOICE_H
#define PK_COVERAGE_CHOICE_H

#include "coverage/fit.h"
#include "loss/ledger.h"

/* What to do with a function that has no record of its own, although the profile has its name. */
enum pk_cov_rules {
    PK_COV_NATIVE_RULES,  /* unless it has changed, it counts as never run */
    PK_COV_LLVM_RULES,    /* it is left out */
    PK_COV_EVERY_VARIANT, /* for a profile without records: even equal names and paths all stay */
};

struct pk_cov_counting {
    const struct pk_cov_build *build;
    const struct pk_instr_profile *profile; /* settled */
    bool has_old_bitmaps;
    enum pk_cov_rules rules;
    const bool *is_ignored; /* by path: whether a file is left out */
    struct pk_ledger *ledger;
    unsigned threads;
};

struct pk_cov_choice {
    const struct pk_cov_function *function;
    const struct pk_instr_record *record; /* NULL if it has none */
};

typedef PK_VECTOR(struct pk_cov_choice) pk_cov_choices;

/* In the order of the build. Notes the functions that do not fit as a loss. */
pk_cov_choices pk_cov_choose(const struct pk_cov_counting *counting);

#endif
