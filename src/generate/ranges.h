/* A range is a stretch of instructions that ran straight through, between two taken branches. */
#ifndef PK_GENERATE_RANGES_H
#define PK_GENERATE_RANGES_H

#include "loss/ledger.h"
#include "object/program.h"

enum pk_range_verdict {
    PK_RANGE_USED,
    PK_RANGE_WITHOUT_SOURCE, /* in code that no function covers */
    PK_RANGE_UNREAD,         /* in code whose debug information cannot be read */
    PK_RANGE_IMPOSSIBLE,     /* backwards, over a jump, or from the middle of an instruction */
    PK_RANGE_ELSEWHERE,      /* of no concern: without an end, in another binary, or in the PLT */
    PK_RANGE_VERDICTS,
};

struct pk_range {
    pk_insn first, last;
};

/* Fills RANGE if the verdict on the addresses from START to END is PK_RANGE_USED. */
enum pk_range_verdict pk_range_find(struct pk_program *program, uint64_t start, uint64_t end,
                                    struct pk_range *range);

struct pk_range_account {
    uint64_t ranges[PK_RANGE_VERDICTS];
};

void pk_range_account_add(struct pk_range_account *account, enum pk_range_verdict verdict,
                          uint64_t count);
/* Notes the ranges that were dropped. */
void pk_range_account_note(const struct pk_range_account *account, const char *binary,
                           struct pk_ledger *ledger);
/* Notes impossible ranges and unreadable DWARF. UNIT names what was counted: ranges or samples. */
void pk_range_account_note_fit(const struct pk_range_account *account,
                               const struct pk_program *program, const char *unit,
                               struct pk_ledger *ledger);

#endif
