/* Straight runs of instructions between taken branches. */
#ifndef PK_GENERATE_RUNS_H
#define PK_GENERATE_RUNS_H

#include "generate/program.h"

/* How many runs were seen that touch the binary, and why some could not be counted. */
struct pk_run_account {
    uint64_t used;
    uint64_t without_source; /* in code that no function covers */
    uint64_t impossible;     /* backwards, over a jump, or from the middle of an instruction */
};

struct pk_run {
    pk_step first, last;
};

/* Finds the run between two addresses, and adds COUNT to ACCOUNT. False if there is none. */
bool pk_find_run(struct pk_program *program, uint64_t start, uint64_t end, uint64_t count,
                 struct pk_run_account *account, struct pk_run *run);
/* Warns of a notable share of dropped runs. */
void pk_run_account_report(const struct pk_run_account *account, struct pk_log *log);

#endif
