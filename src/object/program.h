/*
 * A binary as profile generation sees it: functions, and their instructions, which are decoded when
 * an address first falls among them. One thread uses it at a time.
 */
#ifndef PK_OBJECT_PROGRAM_H
#define PK_OBJECT_PROGRAM_H

#include "names/names.h"
#include "object/debug_info.h"
#include "object/instructions.h"
#include "object/probes.h"

/* Numbers a decoded instruction. Those of one fragment are consecutive; PK_NONE is any other code.
 */
typedef uint32_t pk_insn;

/* A contiguous stretch of a function. */
struct pk_fragment {
    uint64_t start, end;
    pk_name function;
    uint32_t next; /* the function's fragments form a ring */
    bool is_entry; /* calls arrive at its start */
    pk_insn first; /* PK_NONE until it is decoded */
    uint32_t insn_count;
};

struct pk_insn_info {
    uint32_t fragment;
    pk_insn range_end; /* the furthest that execution gets from here without taking a branch */
};

struct pk_program {
    const struct pk_binary *binary;
    bool uses_probes;
    struct pk_probes probes;    /* if it uses probes, */
    struct pk_debug_info debug; /* and if it does not */

    struct pk_names functions; /* as in a profile, functions that share a name are one */
    PK_VECTOR(struct pk_fragment) fragments; /* by start */
    pk_instructions instructions;            /* by insn */
    PK_VECTOR(struct pk_insn_info) insns;
};

/* Uses the binary's probes, if it has any and LINES_ONLY is false. Needs closing even on failure.
 */
PK_MUST_USE struct pk_error *pk_program_open(struct pk_program *program,
                                             const struct pk_binary *binary, bool lines_only,
                                             struct pk_log *log);
void pk_program_close(struct pk_program *program);

/* The index of the fragment that holds ADDRESS, or PK_NONE. */
uint32_t pk_fragment_at(const struct pk_program *program, uint64_t address);
void pk_fragment_decode(struct pk_program *program, uint32_t index);

/* The instruction that has a byte at ADDRESS, */
pk_insn pk_insn_around(struct pk_program *program, uint64_t address);
/* that starts there, */
pk_insn pk_insn_at(struct pk_program *program, uint64_t address);
/* and the call that returns there. */
pk_insn pk_call_before(struct pk_program *program, uint64_t address);

static inline const struct pk_fragment *pk_insn_fragment(const struct pk_program *program,
                                                         pk_insn insn)
{
    return &program->fragments.items[program->insns.items[insn].fragment];
}

static inline enum pk_instruction_kind pk_insn_kind(const struct pk_program *program, pk_insn insn)
{
    return insn == PK_NONE ? PK_INSTRUCTION_INVALID : program->instructions.items[insn].kind;
}

/* Whether a branch to STEP enters a function. */
static inline bool pk_insn_is_entry(const struct pk_program *program, pk_insn insn)
{
    return insn != PK_NONE && pk_insn_fragment(program, insn)->is_entry &&
           pk_insn_fragment(program, insn)->first == insn;
}

/* The indexes [first, end) of the probes at the instructions from FIRST to LAST. */
struct pk_probe_span {
    size_t first, end;
};
struct pk_probe_span pk_probes_between(const struct pk_program *program, pk_insn first,
                                       pk_insn last);

#endif
