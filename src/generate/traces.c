#include "generate/traces.h"

#include "address/sample.h"

/*
 * A branch from another binary cannot be decoded. It is taken for a return if its target follows a
 * call instruction, and otherwise for a call.
 */
static enum pk_stack_effect effect_of(const struct pk_program *program,
                                      const struct pk_trace *trace)
{
    if (trace->from == PK_NONE && trace->to == PK_NONE)
        return PK_KEEPS_STACK;
    if (trace->from == PK_NONE)
        return trace->call == PK_NONE ? PK_PUSHES : PK_POPS;
    switch (pk_insn_kind(program, trace->from)) {
    case PK_INSTRUCTION_CALL:
        return PK_PUSHES;
    case PK_INSTRUCTION_RETURN:
        return trace->call != PK_NONE || trace->to == PK_NONE ? PK_POPS : PK_LOSES_STACK;
    default:
        return PK_KEEPS_STACK;
    }
}

static bool is_call(const struct pk_program *program, pk_insn from, pk_insn to)
{
    enum pk_instruction_kind kind = pk_insn_kind(program, from);
    return pk_insn_is_entry(program, to) || kind == PK_INSTRUCTION_CALL ||
           (kind == PK_INSTRUCTION_JUMP &&
            pk_insn_fragment(program, from) != pk_insn_fragment(program, to));
}

struct pk_trace pk_trace_decode(struct pk_program *program, uint64_t from, uint64_t to,
                                uint64_t end)
{
    struct pk_trace trace = {.from = pk_insn_at(program, from), .to = pk_insn_at(program, to)};
    /* After a call that never returns, the next function may begin. */
    trace.call = pk_insn_is_entry(program, trace.to) ? PK_NONE : pk_call_before(program, to);
    struct pk_range range = {0};
    trace.verdict = (uint8_t)pk_range_find(program, to, end, &range);
    trace.last = range.last;
    bool has_gap = trace.verdict != PK_RANGE_USED && end != PK_NO_ADDRESS &&
                   (trace.to != PK_NONE || pk_insn_at(program, end) != PK_NONE);
    trace.effect = (uint8_t)(has_gap ? PK_LOSES_STACK : effect_of(program, &trace));
    trace.has_branch = from != PK_NO_ADDRESS && trace.to != PK_NONE;
    trace.is_call = trace.has_branch && is_call(program, trace.from, trace.to);
    return trace;
}

/* As llvm-profgen judges it: the first two instructions, and the last two up to a return. */
static bool is_in_prologue_or_epilogue(const struct pk_program *program, pk_insn insn)
{
    const struct pk_fragment *fragment = pk_insn_fragment(program, insn);
    return insn - fragment->first < 2 || pk_insn_kind(program, insn) == PK_INSTRUCTION_RETURN ||
           (insn + 1 - fragment->first < fragment->insn_count &&
            pk_insn_kind(program, insn + 1) == PK_INSTRUCTION_RETURN);
}

struct pk_chain_address pk_chain_address_decode(struct pk_program *program, uint64_t address)
{
    pk_insn insn = pk_insn_around(program, address), call = pk_call_before(program, address);
    return (struct pk_chain_address){pk_fragment_at(program, address), call,
                                     insn != PK_NONE && is_in_prologue_or_epilogue(program, insn)};
}
