/* What unwinding needs to know of the branches and return addresses of samples. */
#ifndef PK_GENERATE_TRACES_H
#define PK_GENERATE_TRACES_H

#include "generate/ranges.h"

/* What a branch does to the stack. */
enum pk_stack_effect { PK_KEEPS_STACK, PK_PUSHES, PK_POPS, PK_LOSES_STACK };

/* A taken branch, and the range after it. */
struct pk_trace {
    pk_insn from, to;
    pk_insn last;    /* of the range, if that is PK_RANGE_USED */
    pk_insn call;    /* that a return comes back from */
    uint8_t verdict; /* an enum pk_range_verdict */
    uint8_t effect;  /* an enum pk_stack_effect */
    bool is_call;    /* or a jump to an entry, or out of its fragment */
};

/* END is the address of the next branch, or PK_NO_ADDRESS. */
struct pk_trace pk_trace_decode(struct pk_program *program, uint64_t from, uint64_t to,
                                uint64_t end);

/* An address of a call chain. */
struct pk_chain_address {
    uint32_t fragment;
    pk_insn call; /* that returns there */
    bool may_lack_caller;
};

struct pk_chain_address pk_chain_address_decode(struct pk_program *program, uint64_t address);

#endif
