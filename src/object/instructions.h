/* As much of x86-64 and AArch64 as profiles need: where instructions start, and which branch. */
#ifndef PK_OBJECT_INSTRUCTIONS_H
#define PK_OBJECT_INSTRUCTIONS_H

#include "object/binary.h"

enum pk_instruction_kind {
    PK_INSTRUCTION_PLAIN,
    PK_INSTRUCTION_CALL,
    PK_INSTRUCTION_RETURN,
    PK_INSTRUCTION_JUMP,    /* unconditional, as a tail call is */
    PK_INSTRUCTION_BRANCH,  /* conditional */
    PK_INSTRUCTION_INVALID, /* bytes that do not decode; the size is the least an instruction has */
};

struct pk_instruction {
    uint64_t address;
    uint64_t target; /* of a direct call, jump or branch; else 0 */
    uint8_t size;
    uint8_t kind; /* an enum pk_instruction_kind */
};

typedef PK_VECTOR(struct pk_instruction) pk_instructions;

/* An error unless BINARY is for a machine whose instructions can be decoded. */
PK_MUST_USE struct pk_error *pk_check_machine(const struct pk_binary *binary);

/* The instruction at ADDRESS; invalid outside the binary's code. */
struct pk_instruction pk_instruction_at(const struct pk_binary *binary, uint64_t address);
/* Appends the instructions that start in [START, END), as far as the section goes. */
void pk_disassemble(const struct pk_binary *binary, uint64_t start, uint64_t end,
                    pk_instructions *into);
/* The instruction of CODE, which is in order of address, that starts at ADDRESS; or NULL. */
const struct pk_instruction *pk_find_instruction(const pk_instructions *code, uint64_t address);

static inline bool pk_is_indirect_jump(const struct pk_instruction *instruction)
{
    return instruction->kind == PK_INSTRUCTION_JUMP && !instruction->target;
}

enum pk_reference_kind {
    PK_NO_REFERENCE,
    PK_RELATIVE_REFERENCE, /* address(%rip) */
    PK_ABSOLUTE_REFERENCE, /* address(,%index,8), with or without the index */
};

struct pk_reference {
    uint64_t address;
    enum pk_reference_kind kind;
};

/* The fixed address in the memory operand of the x86-64 instruction at ADDRESS, if it has one. */
struct pk_reference pk_reference_at(const struct pk_binary *binary, uint64_t address);

#endif
