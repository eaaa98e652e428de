/* Decodes the addresses of a sample into what unwinding needs to know of them. */
#ifndef PK_GENERATE_TRACES_H
#define PK_GENERATE_TRACES_H

#include "generate/ranges.h"

/* What a branch does to the call stack. */
enum pk_stack_effect { PK_KEEPS_STACK, PK_PUSHES, PK_POPS, PK_LOSES_STACK };

/* A trace, as BOLT calls it: a taken branch, and the range that starts at its target. */
struct pk_trace {
    pk_insn from, to;
    pk_insn last;    /* of the range, if that is PK_RANGE_USED */
    pk_insn call;    /* for a return, the call that it comes back from */
    uint8_t verdict; /* an enum pk_range_verdict */
    uint8_t effect;  /* an enum pk_stack_effect */
    bool has_branch; /* into a function; a range may have been recorded alone */
    bool is_call;    /* tail calls included: jumps to a function's entry or to another fragment */
};

/* END is the address of the next branch, or PK_NO_ADDRESS. */
struct pk_trace pk_trace_decode(struct pk_program *program, uint64_t from, uint64_t to,
                                uint64_t end);

/* An address of a call chain. */
struct pk_chain_address {
    pk_fragment_id fragment;
    pk_insn call;         /* that returns to the address */
    bool may_lack_caller; /* a chain sampled here may skip the caller's frame */
};

struct pk_chain_address pk_chain_address_decode(struct pk_program *program, uint64_t address);

#endif
