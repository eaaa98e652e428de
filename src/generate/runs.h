/* Straight runs of instructions between taken branches. */
#ifndef PK_GENERATE_RUNS_H
#define PK_GENERATE_RUNS_H

#include "generate/program.h"

enum pk_run_verdict {
    PK_RUN_USED,
    PK_RUN_WITHOUT_SOURCE, /* in code that no function covers */
    PK_RUN_IMPOSSIBLE,     /* backwards, over a jump, or from the middle of an instruction */
    PK_RUN_ELSEWHERE,      /* none that a profile could hold: unfinished, external, or a PLT stub */
    PK_RUN_VERDICTS,
};

struct pk_run {
    pk_step first, last;
};

/* Fills RUN if there is one between the two addresses. */
enum pk_run_verdict pk_find_run(struct pk_program *program, uint64_t start, uint64_t end,
                                struct pk_run *run);

struct pk_run_account {
    uint64_t runs[PK_RUN_VERDICTS];
};

void pk_run_account_add(struct pk_run_account *account, enum pk_run_verdict verdict,
                        uint64_t count);
/* Warns of a notable share of dropped runs. */
void pk_run_account_report(const struct pk_run_account *account, struct pk_log *log);

#endif
