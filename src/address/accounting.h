/* What became of every sample. A zeroed account is empty. */
#ifndef PK_ADDRESS_ACCOUNTING_H
#define PK_ADDRESS_ACCOUNTING_H

#include "base/error.h"
#include "base/saturate.h"
#include "loss/ledger.h"

enum pk_outcome {
    PK_USED,
    PK_OTHER_EVENT,   /* left out by --perf-event */
    PK_OTHER_PROCESS, /* left out by --pid */
    PK_OTHER_CODE,    /* in another file, or the kernel */
    PK_OTHER_BUILD,   /* in a file of the binary's name and another build id */
    PK_UNMAPPED,      /* at an address that no recorded mapping covers */
    PK_NO_BRANCH_STACK,
    PK_NO_CALL_CHAIN,
    PK_BAD_CALL_CHAIN, /* it does not agree with the branch stack */
    PK_IN_PROLOGUE,    /* where a walk of frame pointers misses the caller */
    PK_NO_DEBUG_INFO,
    PK_NO_FIRST_LINE, /* in a function whose line offsets cannot be known */
    PK_OUTCOME_COUNT,
};

struct pk_accounting {
    uint64_t samples[PK_OUTCOME_COUNT]; /* their sum is the number read */
    uint64_t lost;                      /* by the kernel, so never read */
    /* The file or option, if known, that the advice for each outcome should name. Borrowed. */
    const char *culprits[PK_OUTCOME_COUNT];
};

/* Moves COUNT samples that had counted as used to OUTCOME. */
void pk_accounting_drop(struct pk_accounting *account, enum pk_outcome outcome, uint64_t count);
void pk_accounting_add(struct pk_accounting *account, const struct pk_accounting *other);
/* The number of samples that were read. */
uint64_t pk_accounting_total(const struct pk_accounting *account);

/* Notes the samples that were dropped, and why. If none was used, that is an error with advice. */
PK_MUST_USE struct pk_error *pk_accounting_note(const struct pk_accounting *account,
                                                const char *binary, struct pk_ledger *ledger);
/* Only the first part of that: the samples that the kernel lost. */
void pk_accounting_note_lost(const struct pk_accounting *account, struct pk_ledger *ledger);

/* Notes that MISFITS of ALL, each a UNIT such as "range", cannot be of this build of BINARY. */
void pk_note_misfits(struct pk_ledger *ledger, const char *binary, uint64_t misfits, uint64_t all,
                     const char *unit);

#endif
