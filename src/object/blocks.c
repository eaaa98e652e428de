#include "object/blocks.h"

#include "object/jump_tables.h"

enum { IS_TARGET = 1, IS_ENTRY = 2 };

struct finder {
    struct pk_extent function;
    pk_instructions code; /* of all parts */
    uint8_t *marks;       /* for each instruction */
};

static bool is_inside(const struct finder *finder, uint64_t address)
{
    return pk_extent_holds(finder->function, address);
}

static void mark(struct finder *finder, uint64_t address, bool is_entry)
{
    const struct pk_instruction *found = pk_find_instruction(&finder->code, address);
    if (found)
        finder->marks[found - finder->code.items] |= is_entry ? IS_TARGET | IS_ENTRY : IS_TARGET;
}

static void mark_targets(struct finder *finder, const struct pk_binary *binary,
                         const pk_extents *parts)
{
    bool has_indirect_jump = false;
    for (size_t i = 0; i < finder->code.count; i++) {
        const struct pk_instruction *instruction = &finder->code.items[i];
        has_indirect_jump |= pk_is_indirect_jump(instruction);
        if (is_inside(finder, instruction->target))
            mark(finder, instruction->target, !is_inside(finder, instruction->address));
    }
    if (!has_indirect_jump)
        return;
    pk_addresses cases = {0};
    pk_read_jump_tables(binary, parts, &finder->code, &cases);
    for (size_t i = 0; i < cases.count; i++)
        mark(finder, cases.items[i], false);
    pk_vector_fini(&cases);
}

/* A jump to the padding after the function comes of __builtin_unreachable, and BOLT drops it. */
static enum pk_instruction_kind kind_of(const struct finder *finder,
                                        const struct pk_instruction *instruction, bool is_padded)
{
    bool is_dead = is_padded && instruction->target == finder->function.end;
    return is_dead ? PK_INSTRUCTION_PLAIN : instruction->kind;
}

static bool ends_block(const struct finder *finder, const struct pk_instruction *instruction,
                       const struct pk_instruction *next)
{
    if (instruction->kind == PK_INSTRUCTION_BRANCH)
        return next->kind != PK_INSTRUCTION_JUMP || !is_inside(finder, instruction->target) ||
               !is_inside(finder, next->target);
    return instruction->kind == PK_INSTRUCTION_JUMP || instruction->kind == PK_INSTRUCTION_RETURN;
}

/* False if some bytes are no instruction. */
static bool cut_blocks(const struct finder *finder, bool is_padded, pk_blocks *into)
{
    struct pk_instruction previous = {.kind = PK_INSTRUCTION_RETURN};
    for (size_t i = 0; i < finder->code.count; i++) {
        struct pk_instruction instruction = finder->code.items[i];
        if (!is_inside(finder, instruction.address))
            continue;
        if (instruction.kind == PK_INSTRUCTION_INVALID)
            return false;
        instruction.kind = (uint8_t)kind_of(finder, &instruction, is_padded);
        if (finder->marks[i] || ends_block(finder, &previous, &instruction))
            *pk_vector_add(into) = (struct pk_block){.start = instruction.address,
                                                     .is_entry = finder->marks[i] & IS_ENTRY};
        struct pk_block *block = pk_vector_at(into, into->count - 1);
        block->last = instruction.address;
        block->ends_in_call = instruction.kind == PK_INSTRUCTION_CALL;
        block->falls_through =
            instruction.kind != PK_INSTRUCTION_JUMP && instruction.kind != PK_INSTRUCTION_RETURN;
        previous = instruction;
    }
    return true;
}

void pk_find_blocks(const struct pk_binary *binary, struct pk_extent function,
                    const pk_extents *parts, const pk_labels *labels, pk_blocks *into)
{
    struct finder finder = {.function = function};
    for (size_t i = 0; i < parts->count; i++)
        pk_disassemble(binary, parts->items[i].start, parts->items[i].end, &finder.code);
    finder.marks = pk_alloc_zeroed(finder.code.count + 1, sizeof *finder.marks);
    mark(&finder, function.start, true);
    for (size_t i = 0; i < labels->count; i++)
        mark(&finder, labels->items[i].address, labels->items[i].is_entry);
    mark_targets(&finder, binary, parts);
    size_t earlier = into->count;
    if (!cut_blocks(&finder, !pk_symbols_at(binary, function.end).count, into))
        into->count = earlier;
    free(finder.marks);
    pk_vector_fini(&finder.code);
}
