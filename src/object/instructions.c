#include "object/instructions.h"

#include <Zydis/Zydis.h>
#include <endian.h>

#include "base/sort.h"

struct pk_error *pk_check_machine(const struct pk_binary *binary)
{
    if (binary->machine == PK_OTHER_MACHINE)
        return pk_fail("%s: only x86-64 and little-endian AArch64 code can be decoded",
                       binary->file.path);
    if (!binary->code.count)
        return pk_fail("%s: holds no code; if it is a debug file, give it as --debug-binary",
                       binary->file.path);
    return NULL;
}

static enum pk_instruction_kind x86_kind(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_CALL:
        return PK_INSTRUCTION_CALL;
    case ZYDIS_CATEGORY_RET:
        return PK_INSTRUCTION_RETURN;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return decoded->mnemonic == ZYDIS_MNEMONIC_JMP ? PK_INSTRUCTION_JUMP : PK_INSTRUCTION_PLAIN;
    case ZYDIS_CATEGORY_COND_BR:
        return PK_INSTRUCTION_BRANCH;
    default:
        return PK_INSTRUCTION_PLAIN;
    }
}

static bool run_decoder(const ZydisDecoder *decoder, const struct pk_code *code, uint64_t address,
                        ZydisDecodedInstruction *decoded)
{
    return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(
        decoder, NULL, code->bytes + (address - code->start), code->end - address, decoded));
}

static struct pk_instruction decode_x86(const ZydisDecoder *decoder, const struct pk_code *code,
                                        uint64_t address)
{
    ZydisDecodedInstruction decoded;
    if (!run_decoder(decoder, code, address, &decoded))
        return (struct pk_instruction){address, 0, 1, PK_INSTRUCTION_INVALID};
    struct pk_instruction instruction = {address, 0, decoded.length, (uint8_t)x86_kind(&decoded)};
    if (instruction.kind != PK_INSTRUCTION_PLAIN && decoded.raw.imm[0].is_relative)
        instruction.target = address + decoded.length + decoded.raw.imm[0].value.u;
    return instruction;
}

/* A direct branch holds a signed count of words, BITS wide, from bit SHIFT. */
static const struct aarch64_branch {
    uint32_t mask, pattern;
    uint8_t kind, shift, bits;
} aarch64_branches[] = {
    {0xfc000000, 0x94000000, PK_INSTRUCTION_CALL, 0, 26},   /* BL */
    {0xfc000000, 0x14000000, PK_INSTRUCTION_JUMP, 0, 26},   /* B */
    {0xff000000, 0x54000000, PK_INSTRUCTION_BRANCH, 5, 19}, /* B.cond, BC.cond */
    {0x7e000000, 0x34000000, PK_INSTRUCTION_BRANCH, 5, 19}, /* CBZ, CBNZ */
    {0x7e000000, 0x36000000, PK_INSTRUCTION_BRANCH, 5, 14}, /* TBZ, TBNZ */
    /* Each of these with or without pointer authentication. */
    {0xfefff000, 0xd61f0000, PK_INSTRUCTION_JUMP, 0, 0},   /* BR */
    {0xfefff000, 0xd63f0000, PK_INSTRUCTION_CALL, 0, 0},   /* BLR */
    {0xff7ff000, 0xd65f0000, PK_INSTRUCTION_RETURN, 0, 0}, /* RET */
    {0xfffff000, 0xd69f0000, PK_INSTRUCTION_RETURN, 0, 0}, /* ERET */
};

static struct pk_instruction decode_aarch64(const struct pk_code *code, uint64_t address)
{
    uint32_t word;
    if (code->end - address < sizeof word)
        return (struct pk_instruction){address, 0, sizeof word, PK_INSTRUCTION_INVALID};
    memcpy(&word, code->bytes + (address - code->start), sizeof word);
    word = le32toh(word);
    struct pk_instruction instruction = {address, 0, sizeof word, PK_INSTRUCTION_PLAIN};
    for (size_t i = 0; i < PK_COUNT(aarch64_branches); i++) {
        const struct aarch64_branch *branch = &aarch64_branches[i];
        if ((word & branch->mask) != branch->pattern)
            continue;
        instruction.kind = branch->kind;
        if (branch->bits) {
            uint64_t sign = (uint64_t)1 << (branch->bits - 1);
            uint64_t words = ((word >> branch->shift & (2 * sign - 1)) ^ sign) - sign;
            instruction.target = address + words * sizeof word;
        }
        break;
    }
    return instruction;
}

static ZydisDecoder x86_decoder(void)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return decoder;
}

static struct pk_instruction decode(const struct pk_binary *binary, const ZydisDecoder *decoder,
                                    const struct pk_code *code, uint64_t address)
{
    if (!code || binary->machine == PK_OTHER_MACHINE)
        return (struct pk_instruction){address, 0, 1, PK_INSTRUCTION_INVALID};
    return binary->machine == PK_X86_64 ? decode_x86(decoder, code, address)
                                        : decode_aarch64(code, address);
}

struct pk_instruction pk_instruction_at(const struct pk_binary *binary, uint64_t address)
{
    ZydisDecoder decoder = x86_decoder();
    return decode(binary, &decoder, pk_binary_code_at(binary, address), address);
}

void pk_disassemble(const struct pk_binary *binary, uint64_t start, uint64_t end,
                    pk_instructions *into)
{
    const struct pk_code *code = pk_binary_code_at(binary, start);
    if (!code)
        return;
    ZydisDecoder decoder = x86_decoder();
    for (uint64_t address = start; address >= start && address < PK_MIN(end, code->end);) {
        struct pk_instruction instruction = decode(binary, &decoder, code, address);
        *pk_vector_add(into) = instruction;
        address += instruction.size;
    }
}

const struct pk_instruction *pk_find_instruction(const pk_instructions *code, uint64_t address)
{
    size_t count = pk_count_up_to(code, address);
    return count && code->items[count - 1].address == address ? &code->items[count - 1] : NULL;
}

struct pk_reference pk_reference_at(const struct pk_binary *binary, uint64_t address)
{
    /* With a mod of 0, these register numbers select a SIB byte, or a bare displacement. */
    enum { WITH_SIB = 4, NO_BASE = 5 };
    const struct pk_code *code = pk_binary_code_at(binary, address);
    ZydisDecoder decoder = x86_decoder();
    ZydisDecodedInstruction decoded;
    if (!code || binary->machine != PK_X86_64 || !run_decoder(&decoder, code, address, &decoded) ||
        !(decoded.attributes & ZYDIS_ATTRIB_HAS_MODRM) || decoded.raw.modrm.mod != 0)
        return (struct pk_reference){0};
    uint64_t displacement = (uint64_t)decoded.raw.disp.value;
    if (decoded.raw.modrm.rm == NO_BASE)
        return (struct pk_reference){address + decoded.length + displacement,
                                     PK_RELATIVE_REFERENCE};
    if (decoded.raw.modrm.rm == WITH_SIB && decoded.raw.sib.base == NO_BASE)
        return (struct pk_reference){displacement, PK_ABSOLUTE_REFERENCE};
    return (struct pk_reference){0};
}
