#include "unit.h"

#include "base/buffer.h"
#include "object/discriminators.h"
#include "object/instructions.h"
#include "object/line_table.h"
#include "object/probes.h"

enum { BASE = 0x1000 };

/* The first eight bytes of md5sum's output for "main" and for "main.cold". */
#define MAIN_GUID "\xfa\xd5\x8d\xe7\x36\x64\x95\xdb"
#define COLD_GUID "\x48\xa8\x5c\xca\xae\x3e\x6b\xca"
#define LEAF_GUID "\1\0\0\0\0\0\0\0"
#define BYTES(literal) ((struct pk_text){literal, sizeof(literal) - 1})

static struct pk_instruction decode(enum pk_machine machine, const void *bytes, size_t size)
{
    struct pk_code code = {BASE, BASE + size, bytes, false};
    struct pk_binary binary = {.machine = machine, .code = {&code, 1, 1}};
    return pk_instruction_at(&binary, BASE);
}

TEST(x86_branches_are_told_apart)
{
    static const struct {
        const char *bytes;
        uint8_t size, kind;
        uint64_t target;
    } cases[] = {
        {"\xe8\x10\0\0\0", 5, PK_INSTRUCTION_CALL, BASE + 0x15},
        {"\xff\xd0", 2, PK_INSTRUCTION_CALL, 0},        /* call *%rax */
        {"\xeb\xfc", 2, PK_INSTRUCTION_JUMP, BASE - 2}, /* jmp .-2 */
        {"\x3e\xff\xe0", 3, PK_INSTRUCTION_JUMP, 0},    /* notrack jmp *%rax */
        {"\x74\x02", 2, PK_INSTRUCTION_BRANCH, BASE + 4},
        {"\xf3\xc3", 2, PK_INSTRUCTION_RETURN, 0}, /* rep ret */
        {"\x0f\x05", 2, PK_INSTRUCTION_PLAIN, 0},  /* syscall */
        {"\xe8", 1, PK_INSTRUCTION_INVALID, 0},    /* cut short by the section's end */
    };
    for (size_t i = 0; i < PK_COUNT(cases); i++) {
        struct pk_instruction got = decode(PK_X86_64, cases[i].bytes, cases[i].size);
        assert_int_equal(got.size, cases[i].size);
        assert_int_equal(got.kind, cases[i].kind);
        assert_int_equal(got.target, cases[i].target);
    }
}

TEST(aarch64_branches_are_told_apart)
{
    static const struct {
        uint32_t word;
        uint8_t kind;
        uint64_t target;
    } cases[] = {
        {0x97ffffff, PK_INSTRUCTION_CALL, BASE - 4},    /* bl .-4 */
        {0x14000002, PK_INSTRUCTION_JUMP, BASE + 8},    /* b .+8 */
        {0x54ffffc1, PK_INSTRUCTION_BRANCH, BASE - 8},  /* b.ne .-8 */
        {0xb5000060, PK_INSTRUCTION_BRANCH, BASE + 12}, /* cbnz x0, .+12 */
        {0x361fffe0, PK_INSTRUCTION_BRANCH, BASE - 4},  /* tbz w0, #3, .-4 */
        {0xd61f0200, PK_INSTRUCTION_JUMP, 0},           /* br x16 */
        {0xd71f0822, PK_INSTRUCTION_JUMP, 0},           /* braa x1, x2 */
        {0xd63f0100, PK_INSTRUCTION_CALL, 0},           /* blr x8 */
        {0xd63f091f, PK_INSTRUCTION_CALL, 0},           /* blraaz x8 */
        {0xd65f03c0, PK_INSTRUCTION_RETURN, 0},         /* ret */
        {0xd65f0bff, PK_INSTRUCTION_RETURN, 0},         /* retaa */
        {0xd503233f, PK_INSTRUCTION_PLAIN, 0},          /* paciasp */
    };
    for (size_t i = 0; i < PK_COUNT(cases); i++) {
        uint32_t word = htole32(cases[i].word);
        struct pk_instruction got = decode(PK_AARCH64, &word, sizeof word);
        assert_int_equal(got.kind, cases[i].kind);
        assert_int_equal(got.target, cases[i].target);
    }
}

TEST(discriminators_are_unpacked)
{
    assert_int_equal(pk_base_discriminator(0), 0);
    assert_int_equal(pk_duplication_factor(0), 1);
    assert_int_equal(pk_base_discriminator(3 << 1 | 4 << 8), 3);
    assert_int_equal(pk_duplication_factor(3 << 1 | 4 << 8), 4);
    assert_int_equal(pk_base_discriminator(1 | 8 << 2), 0);
    assert_int_equal(pk_duplication_factor(1 | 8 << 2), 8);
    assert_int_equal(pk_base_discriminator(5 << 1 | 0x40 | 1 << 7), 37);
    assert_int_equal(pk_base_discriminator(7 | 9 << 3 | 100 << 19), 9);
    assert_int_equal(pk_base_discriminator(7 | 9 << 3 | 2 << 16 | 1 << 28), 2);
}

static const char descriptors[] =
    MAIN_GUID "\x11\0\0\0\0\0\0\0\4main" LEAF_GUID "\x22\0\0\0\0\0\0\0\4leaf";

static struct pk_error *decode_probes(struct pk_probes *probes, struct pk_text section)
{
    static const struct pk_symbol symbols[] = {{0x1000, 0x1100, {"main", 4}, false},
                                               {0x2000, 0x2100, {"main.cold", 9}, true}};
    return pk_probes_decode(probes, &(struct pk_probe_sections){"app", section, BYTES(descriptors),
                                                                symbols, PK_COUNT(symbols)});
}

static const char trees[] =
    MAIN_GUID "\2\1"
              "\1\x80\0"            /* block 1 at main */
              "\2\x82\x10"          /* direct call 2, 16 bytes on */
              "\3" LEAF_GUID "\1\0" /* inlined at 3 */
              "\1\xc0\x78\5"        /* block 1.5, 8 bytes back */
    MAIN_GUID "\2\0"
              "\0\x20" COLD_GUID                   /* from here on in main.cold */
              "\4\x80\4" LEAF_GUID "\1\0\1\x80\0"; /* has no symbol: the linker discarded it */

TEST(probes_are_placed_by_their_symbols)
{
    static const struct pk_probe want[] = {{0x1000, 0, 1, 0, PK_BLOCK_PROBE},
                                           {0x1008, 1, 1, 5, PK_BLOCK_PROBE},
                                           {0x1010, 0, 2, 0, PK_DIRECT_CALL_PROBE},
                                           {0x2004, 2, 4, 0, PK_BLOCK_PROBE}};
    struct pk_probes probes = {0};
    assert_ok(decode_probes(&probes, BYTES(trees)));
    assert_int_equal(probes.probes.count, PK_COUNT(want));
    for (size_t i = 0; i < PK_COUNT(want); i++)
        assert_memory_equal(&probes.probes.items[i], &want[i], offsetof(struct pk_probe, kind) + 1);
    const struct pk_probe_scope *inlinee = &probes.scopes.items[1];
    assert_int_equal(inlinee->parent, 0);
    assert_int_equal(inlinee->site, 3);
    assert_int_equal(probes.functions.items[inlinee->function].checksum, 0x22);
    pk_probes_fini(&probes);
}

TEST(a_cut_tree_of_probes_is_an_error)
{
    enum { FIRST_TREE_BYTES = 31 };
    for (size_t size = 1; size < FIRST_TREE_BYTES; size++) {
        struct pk_probes probes = {0};
        struct pk_error *error = decode_probes(&probes, (struct pk_text){trees, size});
        assert_non_null(error);
        assert_non_null(strstr(error->message, "app: .pseudo_probe, offset "));
        pk_error_free(error);
        pk_probes_fini(&probes);
    }
}

TEST(line_rows_keep_wide_discriminators_and_lose_discarded_code)
{
    struct pk_text unit =
        BYTES("\4\0\x08\0\0\0"                     /* version 4, and the header's length */
              "\1\1\1\xfb\x0e\1\0\0"               /* special opcodes only; no files */
              "\0\5\2\0\x10\0\0"                   /* at 0x1000 */
              "\0\6\4\x87\x80\x80\x80\1"           /* discriminator 0x10000007 */
              "\x08"                               /* two lines on */
              "\x3d"                               /* four bytes on, one line back */
              "\x22\0\1\1"                         /* two bytes on, and the end */
              "\0\5\2\0\x10\0\0\x09\x23\x3e\0\1\1" /* another function, folded into it */
              "\0\5\2\0\0\0\0\x08\xf0\0\1\1");     /* a sequence at 0 */
    struct pk_buffer section = {0};
    pk_put_u32(&section, (uint32_t)unit.length);
    pk_put_text(&section, unit);
    struct pk_code code = {.start = BASE, .end = BASE + 16};
    struct pk_binary binary = {.code = {&code, 1, 1}};
    struct pk_line_table table = {0};
    assert_ok(pk_line_table_read(&table, &binary, pk_buffer_text(&section), 0));
    static const struct pk_line_row want[] = {
        {BASE, 3, 0x10000007}, {BASE + 4, 2, 0}, {BASE + 6, 2, 0}, {BASE + 6, 0, 0}};
    struct pk_line_sequence rows = pk_line_sequence_at(&table, BASE, 3);
    assert_int_equal(rows.count, PK_COUNT(want));
    assert_memory_equal(rows.items, want, sizeof want);
    /* The folded function starts on line 4, and has no discriminator. */
    assert_int_equal(pk_line_row_at(pk_line_sequence_at(&table, BASE, 4), BASE)->line, 4);
    assert_int_equal(pk_line_sequence_at(&table, 0, 3).count, 0);
    pk_line_table_fini(&table);
    pk_buffer_fini(&section);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(x86_branches_are_told_apart),
        cmocka_unit_test(aarch64_branches_are_told_apart),
        cmocka_unit_test(discriminators_are_unpacked),
        cmocka_unit_test(probes_are_placed_by_their_symbols),
        cmocka_unit_test(a_cut_tree_of_probes_is_an_error),
        cmocka_unit_test(line_rows_keep_wide_discriminators_and_lose_discarded_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
