/* Which record of a profile belongs to each function of a build, and why some have none. */
#ifndef PK_COVERAGE_FIT_H
#define PK_COVERAGE_FIT_H

#include "coverage/build.h"
#include "instrprof/model/profile.h"

enum pk_cov_fit {
    PK_COV_FITS,
    PK_COV_NO_RECORD,    /* the profile lacks its name */
    PK_COV_OTHER_HASH,   /* it has the name only with other hashes */
    PK_COV_OTHER_CLASS,  /* the same, but all differ in PK_CS_HASH_BIT, so LLVM sees no record */
    PK_COV_FEW_COUNTERS, /* the record of its hash lacks a counter that it needs */
};

struct pk_cov_match {
    const struct pk_instr_record *record; /* if it fits; else the first of its name, or NULL */
    enum pk_cov_fit fit;
    /*
     * It has no record, but each record of its name fits another function. So it has merely not
     * run, as the "main" of a second program.
     */
    bool is_idle_namesake;
    bool is_superseded; /* it is unused, and some binary has the code of that name */
    bool name_ran;      /* set if it does not fit: some record of its name has counts */
};

struct pk_cov_matches {
    struct pk_cov_match *by_function;
    bool *is_taken; /* by record: it fits some function */
};

/* PROFILE is settled. */
struct pk_cov_matches pk_cov_match(const struct pk_cov_build *build,
                                   const struct pk_instr_profile *profile);
void pk_cov_matches_fini(struct pk_cov_matches *matches);

/* Whether FUNCTION has changed since the profile was made. */
static inline bool pk_cov_has_changed(const struct pk_cov_function *function,
                                      const struct pk_cov_match *match)
{
    return match->fit > PK_COV_NO_RECORD && !match->is_idle_namesake &&
           function->presence == PK_COV_COMPILED;
}

/* Completes "its record has", for a function that has changed. */
static inline const char *pk_cov_describe_misfit(enum pk_cov_fit fit)
{
    return fit == PK_COV_FEW_COUNTERS ? "too few counters" : "another hash";
}

#endif
