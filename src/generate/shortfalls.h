/* What a build keeps from reaching the compiler, and the option that would mend the build. */
#ifndef PK_GENERATE_SHORTFALLS_H
#define PK_GENERATE_SHORTFALLS_H

#include "address/accounting.h"
#include "generate/symbolizer.h"
#include "loss/ledger.h"
#include "sampleprof/model/profile.h"

/* Drops from ACCOUNT the share that SYMBOLIZER could give no line offset, and notes it. */
void pk_note_unknown_offsets(const struct pk_symbolizer *symbolizer, struct pk_accounting *account,
                             struct pk_ledger *ledger);
/* Notes the records of PROFILE that the compiler cannot look up by any name. */
void pk_note_unusable_names(const struct pk_profile *profile, const struct pk_program *program,
                            struct pk_ledger *ledger);

#endif
