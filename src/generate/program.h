/*
 * A binary as profile generation sees it: functions, and their instructions, which are decoded when
 * an address first falls among them. One thread uses it at a time.
 */
#ifndef PK_GENERATE_PROGRAM_H
#define PK_GENERATE_PROGRAM_H

#include "names/names.h"
#include "object/debug_info.h"
#include "object/instructions.h"
#include "object/probes.h"

/* Numbers a decoded instruction. Those of one part are consecutive; PK_NONE is any other code. */
typedef uint32_t pk_step;

/* A contiguous stretch of a function. */
struct pk_part {
    uint64_t start, end;
    pk_name function;
    uint32_t next; /* the function's parts form a ring */
    bool is_entry; /* calls arrive at its start */
    pk_step first; /* PK_NONE until it is decoded */
    uint32_t step_count;
};

struct pk_step_facts {
    uint32_t part;
    pk_step run_end; /* the furthest that execution gets from here without taking a branch */
};

struct pk_program {
    const struct pk_binary *binary;
    bool uses_probes;
    struct pk_probes probes;    /* if it uses probes, */
    struct pk_debug_info debug; /* and if it does not */

    struct pk_names functions;       /* as in a profile, functions that share a name are one */
    PK_VECTOR(struct pk_part) parts; /* by start */
    pk_instructions instructions;    /* by step */
    PK_VECTOR(struct pk_step_facts) steps;
};

/* Uses the binary's probes, if it has any and LINES_ONLY is false. Needs closing even on failure.
 */
PK_MUST_USE struct pk_error *pk_program_open(struct pk_program *program,
                                             const struct pk_binary *binary, bool lines_only,
                                             struct pk_log *log);
void pk_program_close(struct pk_program *program);

/* The index of the part that holds ADDRESS, or PK_NONE. */
uint32_t pk_part_at(const struct pk_program *program, uint64_t address);
void pk_part_decode(struct pk_program *program, uint32_t index);

/* The instruction that has a byte at ADDRESS, */
pk_step pk_step_around(struct pk_program *program, uint64_t address);
/* that starts there, */
pk_step pk_step_at(struct pk_program *program, uint64_t address);
/* and the call that returns there. */
pk_step pk_call_before(struct pk_program *program, uint64_t address);

static inline const struct pk_part *pk_step_part(const struct pk_program *program, pk_step step)
{
    return &program->parts.items[program->steps.items[step].part];
}

static inline enum pk_instruction_kind pk_step_kind(const struct pk_program *program, pk_step step)
{
    return step == PK_NONE ? PK_INSTRUCTION_INVALID : program->instructions.items[step].kind;
}

/* Whether a branch to STEP enters a function. */
static inline bool pk_step_is_entry(const struct pk_program *program, pk_step step)
{
    return step != PK_NONE && pk_step_part(program, step)->is_entry &&
           pk_step_part(program, step)->first == step;
}

/* The indexes [first, end) of the probes at the instructions from FIRST to LAST. */
struct pk_probe_run {
    size_t first, end;
};
struct pk_probe_run pk_probes_between(const struct pk_program *program, pk_step first,
                                      pk_step last);

#endif
