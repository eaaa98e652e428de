/* What unwinding needs to know of the branches and return addresses of samples. */
#ifndef PK_GENERATE_TRACES_H
#define PK_GENERATE_TRACES_H

#include "generate/runs.h"

/* What a branch does to the stack. */
enum pk_effect { PK_KEEPS_STACK, PK_PUSHES, PK_POPS, PK_LOSES_STACK };

/* A taken branch, and the run after it. */
struct pk_trace {
    pk_step from, to;
    pk_step last;    /* of the run, if that is PK_RUN_USED */
    pk_step call;    /* that a return comes back from */
    uint8_t verdict; /* an enum pk_run_verdict */
    uint8_t effect;  /* an enum pk_effect */
    bool is_call;    /* or a jump to an entry, or out of its part */
};

/* END is the address of the next branch, or PK_NO_ADDRESS. */
struct pk_trace pk_study_trace(struct pk_program *program, uint64_t from, uint64_t to,
                               uint64_t end);

/* An address of a call chain. */
struct pk_chain_link {
    uint32_t part;
    pk_step call; /* that returns there */
    bool may_lack_caller;
};

struct pk_chain_link pk_study_link(struct pk_program *program, uint64_t address);

#endif
