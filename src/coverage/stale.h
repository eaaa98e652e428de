/* Which functions of a build have no fitting record in an instrumentation profile. */
#ifndef PK_COVERAGE_STALE_H
#define PK_COVERAGE_STALE_H

#include "coverage/views.h"

/*
 * Adds the functions of a binary without mappings, as PGO builds it. They have only names, hashes
 * and numbers of counters. FLAGS are those of its profiles.
 */
PK_MUST_USE struct pk_error *pk_cov_build_add_unmapped(struct pk_cov_build *build, const char *path,
                                                       uint32_t flags);

/* Sums of counters. */
struct pk_cov_staleness {
    uint64_t total, stale; /* what is stale is in records that fit no function */
};

/* PROFILE is settled, and IS_IGNORED is by path. */
struct pk_cov_staleness pk_cov_show_staleness(struct pk_cov_view *view,
                                              const struct pk_cov_build *build,
                                              const struct pk_instr_profile *profile,
                                              const bool *is_ignored);

#endif
