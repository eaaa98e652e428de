/* The steps that every job on coverage has, from its files to the counted regions. */
#ifndef PK_JOB_COVERAGE_INPUTS_H
#define PK_JOB_COVERAGE_INPUTS_H

#include "coverage/summary.h"
#include "instrprof/instrprof.h"
#include "job/job.h"

/* The sum of some profiles, and what it covers. Starts zeroed. */
struct pk_covering {
    struct pk_any_profile profile;
    struct pk_coverage coverage;
};

static inline struct pk_instrprof *pk_covering_sum(const struct pk_covering *covering)
{
    return covering->profile.data;
}

/* Applies no patterns. Without SOURCES, the profile is empty. */
PK_MUST_USE struct pk_error *pk_covering_load(struct pk_covering *covering, pk_sources *sources,
                                              const struct pk_options *options);
void pk_covering_fini(struct pk_covering *covering);

/* The functions of a job's binaries. Starts zeroed. */
struct pk_covered_build {
    pk_strings binaries;        /* named or found */
    struct pk_names wanted_ids; /* to search folders for */
    struct pk_cov_build build;
    bool *is_ignored; /* by path */
    struct pk_arena found_paths;
};

/* Notes the build ids of a COVERING that is loaded, if JOB has folders to search for them. */
void pk_covered_build_want(struct pk_covered_build *covered, const struct pk_job *job,
                           const struct pk_covering *covering);
/* Lists the binaries that JOB names, and those below its folders that have the wanted ids. */
PK_MUST_USE struct pk_error *pk_covered_build_list(struct pk_covered_build *covered,
                                                   const struct pk_job *job);
/* Reads those that are listed, again if there are more. A wanted id that none has is a loss. */
PK_MUST_USE struct pk_error *pk_covered_build_read(struct pk_covered_build *covered,
                                                   const struct pk_job *job);
/* Warns of each binary without mappings, and fails if there is no other. */
PK_MUST_USE struct pk_error *pk_covered_build_check(const struct pk_covered_build *covered,
                                                    struct pk_log *log);
void pk_covered_build_fini(struct pk_covered_build *covered);

/* Sets the coverage of a COVERING that is loaded, without summaries. */
void pk_covering_count(struct pk_covering *covering, const struct pk_covered_build *covered,
                       enum pk_cov_rules rules, const struct pk_options *options);

#endif
