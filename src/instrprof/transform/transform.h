/* The steps that change an instrumentation profile. Each leaves a settled profile settled. */
#ifndef PK_INSTRPROF_TRANSFORM_TRANSFORM_H
#define PK_INSTRPROF_TRANSFORM_TRANSFORM_H

#include "instrprof/model/profile.h"
#include "kind/options.h"
#include "kind/rounding.h"
#include "pattern/filter.h"

/* Renames records, and the names in values and traces. PROFILE needs settling afterwards. */
PK_MUST_USE struct pk_error *pk_instr_remap(struct pk_instr_profile *profile,
                                            const char *remapping_file);

/* LOSER is about to be dropped, since WINNER has its name and hash and another shape. */
typedef void pk_shape_conflict_fn(void *context, const struct pk_instr_record *loser,
                                  const struct pk_instr_record *winner);

/* Leaves one record for each name and hash: the heaviest, or else the one that has precedence. */
void pk_instr_resolve_shapes(struct pk_instr_profile *profile, bool by_precedence,
                             pk_shape_conflict_fn *report, void *context);

/* Divides every count but pseudo counts by UNIT, and shows it to ROUNDING first. */
void pk_instr_divide(struct pk_instr_profile *profile, uint64_t unit, struct pk_rounding *rounding);

/* Removes the names none of whose records ran. */
void pk_instr_make_sparse(struct pk_instr_profile *profile);

/* PROFILE need not be settled. A call target is spelt "CALLER:SITE @@ TARGET", with sites from 0.
 */
PK_MUST_USE struct pk_error *pk_instr_filter(struct pk_instr_profile *profile,
                                             struct pk_filter *filter);

#endif
