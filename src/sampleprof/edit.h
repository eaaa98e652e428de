/* Every step between loading and writing, in the one order that profkit-merge(1) documents. */
#ifndef PK_SAMPLEPROF_EDIT_H
#define PK_SAMPLEPROF_EDIT_H

#include "sampleprof/options.h"
#include "sampleprof/sampleprof.h"

/* Leaves SUM settled and free of checksum conflicts. KNOWN_NAMES, of --names-from, may be NULL. */
PK_MUST_USE struct pk_error *pk_sampleprof_edit(struct pk_sampleprof *sum,
                                                const struct pk_names *known_names,
                                                const struct pk_options *options);

/* Which of enum pk_need hold when PROFILE is edited with these options. */
unsigned pk_edit_needs_met(const struct pk_profile *profile,
                           const struct pk_sampleprof_options *own);

/* Before a step that removes functions: a loss of KIND that is asked for by CAUSE, so far empty. */
struct pk_removal {
    struct pk_loss loss;
    uint64_t total_before;
};

struct pk_removal pk_removal_begin(const struct pk_profile *profile, enum pk_loss_kind kind,
                                   const char *cause);
/* After the step: notes the loss. */
void pk_removal_end(struct pk_removal removal, const struct pk_profile *profile,
                    struct pk_ledger *ledger);

#endif
