/* The steps that change an instrumentation profile. Each leaves a settled profile settled. */
#ifndef PK_INSTRPROF_TRANSFORM_TRANSFORM_H
#define PK_INSTRPROF_TRANSFORM_TRANSFORM_H

#include "instrprof/model/pairing.h"
#include "instrprof/model/profile.h"
#include "instrprof/model/renamings.h"
#include "instrprof/model/shape.h"
#include "kind/options.h"
#include "kind/rounding.h"
#include "pattern/filter.h"

/* Renames records, and the names in values and traces. PROFILE needs settling afterwards. */
PK_MUST_USE struct pk_error *pk_instr_remap(struct pk_instr_profile *profile,
                                            const char *remapping_file);

/* A conflict between two records of one name and hash. */
struct pk_shape_conflict {
    struct pk_instr_record loser, winner;
    enum pk_record_part part; /* of the loser that is dropped; with its counters, all goes */
    bool is_by_build;         /* a build has the winner's shape, and none has the loser's */
};

typedef PK_VECTOR(struct pk_shape_conflict) pk_shape_conflicts;

/*
 * Leaves one record for each name and hash. Records with equally many counters are added, and one
 * that lacks a part takes the other's. Where sizes still differ, the one that the BUILDS have wins,
 * or else the heaviest, or the one that has precedence. Appends what is dropped to CONFLICTS.
 */
void pk_instr_resolve_shapes(struct pk_instr_profile *profile, const pk_build_shapes *builds,
                             enum pk_checksum_policy policy, pk_shape_conflicts *conflicts);

/* Keeps the records for which some build has the name, the hash and the number of counters. */
void pk_instr_keep_fitting(struct pk_instr_profile *profile, const pk_build_shapes *builds);

/*
 * Removes the records that have pseudo counts, and returns their number. With KEEPS_HOT, a hot one
 * stays, in the form that every release understands.
 */
size_t pk_instr_drop_pseudo_counts(struct pk_instr_profile *profile, bool keeps_hot);

/* Divides every count but pseudo counts by UNIT, and shows it to ROUNDING first. */
void pk_instr_divide(struct pk_instr_profile *profile, uint64_t unit, struct pk_rounding *rounding);

/* Removes the names none of whose records ran. */
void pk_instr_make_sparse(struct pk_instr_profile *profile);

/*
 * PROFILE need not be settled, and has TOTAL counts. A call target is spelt "CALLER:SITE @@
 * TARGET", with SITE from 0.
 */
PK_MUST_USE struct pk_error *pk_instr_filter(struct pk_instr_profile *profile, uint64_t total,
                                             struct pk_filter *filter);

/* Gives each name its successor (names/stem.h), and notes that. Leaves the PAIRING of the two. */
void pk_instr_follow_renames(struct pk_instr_profile *old, struct pk_instr_profile *new,
                             bool joins_all, pk_renamings *renamings,
                             struct pk_instr_pairing *pairing);

#endif
