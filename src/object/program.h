/*
 * The functions of a binary and their instructions, for every command that looks at code.
 *
 * A function is one or more fragments: stretches of code, such as a hot and a cold part. The
 * fragments come from DWARF, or from the symbol table if the binary has pseudo probes. A fragment
 * is decoded when an address first falls into it, so the cost follows the code that was sampled and
 * not the size of the binary. One thread uses a program at a time.
 */
#ifndef PK_OBJECT_PROGRAM_H
#define PK_OBJECT_PROGRAM_H

#include "names/canonical.h"
#include "names/names.h"
#include "object/debug_info.h"
#include "object/instructions.h"
#include "object/probes.h"

/*
 * A decoded instruction. The instructions of one fragment have consecutive ids. PK_NONE stands for
 * code outside every fragment.
 */
PK_ID_TYPE(pk_insn);
PK_ID_TYPE(pk_fragment_id);

struct pk_fragment {
    uint64_t start, end;
    pk_name function;
    pk_fragment_id next; /* the fragments of a function form a ring */
    /*
     * Tells apart the functions of one name: a pk_subprogram, or with probes a
     * pk_probed_function_id, which is PK_NONE if no probes name the fragment's symbol.
     */
    uint32_t origin;
    bool is_entry; /* calls arrive at its start */
    pk_insn first; /* PK_NONE until the fragment is decoded */
    uint32_t insn_count;
};

struct pk_insn_info {
    pk_fragment_id fragment;
    pk_insn range_end;    /* the furthest that execution gets from here without taking a branch */
    uint32_t first_probe; /* at or after its address */
};

struct pk_program {
    const struct pk_binary *binary;
    enum pk_naming naming;
    bool uses_probes;
    struct pk_probes probes;    /* only if uses_probes */
    struct pk_debug_info debug; /* with probes, closed unless the caller opens it */

    struct pk_names functions; /* by canonical name, so namesakes count as one function */
    PK_VECTOR(struct pk_fragment) fragments; /* by start */
    pk_instructions instructions;            /* by pk_insn */
    PK_VECTOR(struct pk_insn_info) insns;    /* by pk_insn */
};

struct pk_program_options {
    enum pk_naming naming;
    bool lines_only; /* even if the binary has pseudo probes */
};

/* PROGRAM needs closing even on failure. */
PK_MUST_USE struct pk_error *pk_program_open(struct pk_program *program, struct pk_binary *binary,
                                             struct pk_program_options options, struct pk_log *log);
void pk_program_close(struct pk_program *program);

/* The fragment that holds ADDRESS, or PK_NONE. */
pk_fragment_id pk_fragment_at(const struct pk_program *program, uint64_t address);
/* Does nothing if the fragment has been decoded. */
void pk_fragment_decode(struct pk_program *program, pk_fragment_id id);
/* Forgets the instructions of the fragment that was decoded last, to bound memory. */
void pk_fragment_forget(struct pk_program *program, pk_fragment_id id);

/* These three decode what they need, and give PK_NONE if there is no such instruction. */

/* The instruction that has a byte at ADDRESS. */
pk_insn pk_insn_around(struct pk_program *program, uint64_t address);
/* The instruction that starts at ADDRESS. */
pk_insn pk_insn_at(struct pk_program *program, uint64_t address);
/* The call that returns to ADDRESS. */
pk_insn pk_call_before(struct pk_program *program, uint64_t address);

static inline const struct pk_fragment *pk_insn_fragment(const struct pk_program *program,
                                                         pk_insn insn)
{
    assert(insn < program->insns.count);
    return &program->fragments.items[program->insns.items[insn].fragment];
}

static inline enum pk_instruction_kind pk_insn_kind(const struct pk_program *program, pk_insn insn)
{
    return insn == PK_NONE ? PK_INSTRUCTION_INVALID : program->instructions.items[insn].kind;
}

/* Whether a branch to INSN enters a function. */
static inline bool pk_insn_is_entry(const struct pk_program *program, pk_insn insn)
{
    return insn != PK_NONE && pk_insn_fragment(program, insn)->is_entry &&
           pk_insn_fragment(program, insn)->first == insn;
}

/* The probes [first, end) of a program. */
struct pk_probe_span {
    size_t first, end;
};

/* The probes at the instructions from FIRST to LAST, which are of one fragment. */
struct pk_probe_span pk_probes_between(const struct pk_program *program, pk_insn first,
                                       pk_insn last);

#endif
