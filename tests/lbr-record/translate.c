/* Copies code so that it logs its taken branches, without touching the flags or the red zone. */
#include "recorder.h"

#include <Zydis/Zydis.h>

enum { RAX, RCX };
enum { STORE = 0x89, LOAD = 0x8b, LEA = 0x8d };

struct insn {
    uint64_t address;
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    ZydisDecodedInstruction z;
    ZydisDecodedOperand ops[ZYDIS_MAX_OPERAND_COUNT];
};

static ZydisDecoder decoder;
static uint8_t *code_next;

static bool decode(struct insn *in, size_t size)
{
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, in->bytes, size, &in->z, in->ops));
}

static void emit(const void *p, size_t n)
{
    if (code_next + n > shm->code + CODE_SIZE)
        die("the code cache is full");
    code_next = mempcpy(code_next, p, n);
}
#define EMIT(...) emit((const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))
static void emit32(uint32_t v)
{
    emit(&v, 4);
}

static void emit_rel32(const void *to)
{
    emit32((const uint8_t *)to - (code_next + 4));
}

static void emit_slot(uint8_t opcode, int reg, const void *slot)
{ /* op reg, [rip + slot] */
    EMIT(0x48 | reg >> 3 << 2, opcode, (reg & 7) << 3 | 5);
    emit_rel32(slot);
}

static void emit_constant(int reg, uint64_t value)
{ /* mov reg, imm64 */
    EMIT(0x48 | reg >> 3, 0xb8 | (reg & 7));
    emit(&value, 8);
}

static bool uses_register(const struct insn *in, ZydisRegister reg)
{
    for (size_t i = 0; i < in->z.operand_count; i++)
        if (in->ops[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
            ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, in->ops[i].reg.value) ==
                reg)
            return true;
    return false;
}

/* Copies an instruction. [rip + disp] becomes [spare + disp], with spare = `next`. */
static void emit_copy(const struct insn *in, uint64_t next)
{
    size_t m = 0;
    while (m < in->z.operand_count && !(in->ops[m].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                                        (in->ops[m].mem.base == ZYDIS_REGISTER_RIP ||
                                         in->ops[m].mem.base == ZYDIS_REGISTER_EIP)))
        m++;
    if (m == in->z.operand_count) {
        emit(in->bytes, in->z.length);
        return;
    }
    for (int rm = 5; rm <= 7; rm++) {
        struct insn copy = *in;
        uint8_t *modrm = &copy.bytes[in->z.raw.modrm.offset];
        *modrm = 0x80 | (*modrm & 0x38) | rm;
        if (!decode(&copy, in->z.length))
            break;
        ZydisRegister spare =
            ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, copy.ops[m].mem.base);
        if (uses_register(in, spare))
            continue;
        int reg = (uint8_t)ZydisRegisterGetId(spare);
        emit_slot(STORE, reg, &shm->scratch);
        emit_constant(reg, next);
        emit(copy.bytes, copy.z.length);
        emit_slot(LOAD, reg, &shm->scratch);
        return;
    }
    die("cannot relocate the instruction at %#" PRIx64, in->address);
}

/* Turns `jmp r/m64` or `call r/m64` into `mov rcx, r/m64`. */
static void emit_indirect_target(const struct insn *in)
{
    struct insn mov = {.address = in->address};
    uint8_t *p = mov.bytes;
    size_t modrm = in->z.raw.modrm.offset;
    if (in->z.attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS)
        *p++ = 0x64;
    if (in->z.attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS)
        *p++ = 0x65;
    if (in->z.address_width == 32)
        *p++ = 0x67;
    *p++ = 0x48 | in->z.raw.rex.X << 1 | in->z.raw.rex.B;
    *p++ = LOAD;
    *p++ = (in->bytes[modrm] & 0xc7) | RCX << 3;
    p = mempcpy(p, in->bytes + modrm + 1, in->z.length - modrm - 1);
    if (!decode(&mov, p - mov.bytes))
        die("cannot rewrite the branch at %#" PRIx64, in->address);
    emit_copy(&mov, in->address + in->z.length);
}

/* Performs the branch, logs it, and enters the chain of blocks for its target. */
static void emit_taken(const struct insn *in, int type)
{
    uint64_t next = in->address + in->z.length;
    uint64_t site = in->address | (uint64_t)type << 48 | (uint64_t)in->z.length << 56;
    emit_slot(STORE, RAX, &shm->rax);
    emit_slot(STORE, RCX, &shm->rcx);
    if (type == PERF_BR_RET) {
        EMIT(0x59); /* pop rcx */
        if (in->z.raw.imm[0].size) {
            EMIT(0x48, LEA, 0xa4, 0x24); /* lea rsp, [rsp + imm] */
            emit32(in->z.raw.imm[0].value.u);
        }
    } else if (type == PERF_BR_IND || type == PERF_BR_IND_CALL) {
        emit_indirect_target(in);
    } else {
        emit_constant(RCX, next + in->z.raw.imm[0].value.s);
    }
    if (type == PERF_BR_CALL || type == PERF_BR_IND_CALL) {
        emit_constant(RAX, next);
        EMIT(0x50); /* push rax */
    }
    emit_slot(LOAD, RAX, &shm->log_next);
    EMIT(0x48, STORE, 0x08);    /* mov [rax], rcx */
    EMIT(0x48, STORE, 0x60, 8); /* mov [rax + 8], rsp */
    EMIT(0xc7, 0x40, 16);
    emit32(site); /* mov dword [rax + 16], low half */
    EMIT(0xc7, 0x40, 20);
    emit32(site >> 32);                           /* mov dword [rax + 20], high half */
    EMIT(0x48, LEA, 0x40, sizeof(struct branch)); /* lea rax, [rax + 24] */
    emit_slot(STORE, RAX, &shm->log_next);
    emit_slot(STORE, RCX, &shm->target);
    EMIT(0x0f, 0xb7, 0xc1); /* movzx eax, cx */
    emit_slot(LEA, RCX, shm->buckets);
    EMIT(0xff, 0x24, 0xc1); /* jmp [rcx + rax * 8] */
}

static void emit_conditional(const struct insn *in)
{
    bool near = in->z.opcode_map == ZYDIS_OPCODE_MAP_0F;
    if (in->z.address_width == 32)
        EMIT(0x67);
    EMIT(near ? in->z.opcode - 0x10 : in->z.opcode, 2, 0xeb, 0); /* jcc taken; jmp not_taken */
    uint8_t *taken = code_next;
    emit_taken(in, PERF_BR_COND);
    taken[-1] = code_next - taken;
}

/*
 * Copies one instruction; returns whether execution can go on to the next. Whatever we cannot run
 * becomes an int3 followed by the original address.
 */
static bool emit_insn(struct insn *in)
{
    size_t size = read_code(in->address, in->bytes, sizeof in->bytes);
    if (!decode(in, size) || in->z.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
        in->z.mnemonic == ZYDIS_MNEMONIC_INT3 || in->z.mnemonic == ZYDIS_MNEMONIC_XBEGIN) {
        EMIT(0xcc);
        emit(&in->address, 8);
        return false;
    }
    uint64_t next = in->address + in->z.length;
    bool direct = in->z.raw.imm[0].is_relative;
    switch (in->z.mnemonic) {
    case ZYDIS_MNEMONIC_RET:
        emit_taken(in, PERF_BR_RET);
        return false;
    case ZYDIS_MNEMONIC_JMP:
        emit_taken(in, direct ? PERF_BR_UNCOND : PERF_BR_IND);
        return false;
    case ZYDIS_MNEMONIC_CALL:
        emit_taken(in, direct ? PERF_BR_CALL : PERF_BR_IND_CALL);
        return false;
    case ZYDIS_MNEMONIC_SYSCALL:
        emit_copy(in, next);
        emit_constant(RCX, next); /* as the CPU does; release_task() reads this constant */
        return true;
    default:
        direct ? emit_conditional(in) : emit_copy(in, next);
        return true;
    }
}

/*
 * Copies the code from `address` to the next unconditional branch. The block starts by comparing
 * shm->target with `address`, and on a mismatch goes on down its chain.
 */
uint64_t translate(uint64_t address)
{
    uint8_t *block = code_next, **bucket = &shm->buckets[address % BUCKETS];
    emit_slot(LOAD, RCX, &shm->target);
    emit_constant(RAX, -address);
    EMIT(0x48, LEA, 0x0c, 0x01); /* lea rcx, [rcx + rax] */
    EMIT(0xe3, 5, 0xe9);
    emit_rel32(*bucket); /* jrcxz match; jmp rest_of_chain */
    emit_slot(LOAD, RAX, &shm->rax);
    emit_slot(LOAD, RCX, &shm->rcx);
    for (struct insn in = {.address = address}; emit_insn(&in);)
        in.address += in.z.length;
    *bucket = block;
    return (uint64_t)block;
}

void forget_blocks(void)
{
    for (size_t i = 0; i < BUCKETS; i++)
        shm->buckets[i] = shm->code;
}

void reset_code(void)
{
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    code_next = shm->code;
    EMIT(0xcc);
    forget_blocks();
}
