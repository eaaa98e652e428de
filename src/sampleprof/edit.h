/* Every step between loading and writing, in the one order that profkit-merge(1) documents. */
#ifndef PK_SAMPLEPROF_EDIT_H
#define PK_SAMPLEPROF_EDIT_H

#include "sampleprof/options.h"

/*
 * The steps before the patterns. Takes any profile, and leaves it settled and free of checksum
 * conflicts. KNOWN_NAMES are those of --names-from, or NULL.
 */
PK_MUST_USE struct pk_error *pk_profile_reshape(struct pk_profile *profile,
                                                const struct pk_names *known_names,
                                                const struct pk_options *options);
/* The patterns, and the steps after them. */
PK_MUST_USE struct pk_error *pk_profile_select(struct pk_profile *profile,
                                               const struct pk_options *options);

/* Which of enum pk_need hold when PROFILE is edited with these options. */
unsigned pk_edit_needs_met(const struct pk_profile *profile,
                           const struct pk_sampleprof_options *own);

/* Whether the edits look into bodies or remove functions, so that none can stay packed. */
bool pk_edit_needs_trees(const struct pk_options *options);

/* Lets a reader skip the functions that the edits would remove anyway. OPTIONS must outlive it. */
struct pk_read_options pk_edit_read_options(const struct pk_options *options);

struct pk_profile_size {
    uint64_t functions, samples;
};

struct pk_profile_size pk_profile_size_of(const struct pk_profile *profile);
/* Tells what STEP has removed since BEFORE: with --verbose, or ALWAYS if it removed a function. */
void pk_report_removal(const struct pk_profile *profile, struct pk_profile_size before,
                       const char *step, bool always, struct pk_log *log);

#endif
