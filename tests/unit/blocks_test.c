#include "unit.h"

#include "base/buffer.h"
#include "object/blocks.h"

enum { BASE = 0x1000 };

#define BYTES(literal) ((struct pk_text){literal, sizeof(literal) - 1})

/*
 * The first SIZE bytes of CODE are the function, and the rest its cold part. A block is spelt
 * "START-LAST", after "*" if it is an entry, and before "." if it does not fall through.
 */
static void assert_blocks(struct pk_text code, size_t size, pk_labels labels, const char *want)
{
    struct pk_code section = {BASE, BASE + code.length, (const uint8_t *)code.start, false};
    struct pk_extent parts[] = {{BASE, BASE + size}, {BASE + size, section.end}};
    struct pk_symbol cold = {parts[1].start, parts[1].end, BYTES("f.cold"), true};
    size_t cold_parts = size < code.length;
    struct pk_binary binary = {
        .machine = PK_X86_64, .code = {&section, 1, 1}, .symbols = {&cold, cold_parts, 1}};
    pk_blocks blocks = {0};
    pk_find_blocks(&binary, parts[0], &(pk_extents){parts, 1 + cold_parts, 2}, &labels, &blocks);
    struct pk_buffer got = {0};
    for (size_t i = 0; i < blocks.count; i++) {
        const struct pk_block *block = &blocks.items[i];
        pk_put_format(&got, "%s%s%" PRIx64 "-%" PRIx64 "%s", i ? " " : "",
                      block->is_entry ? "*" : "", block->start - BASE, block->last - BASE,
                      block->falls_through ? "" : ".");
    }
    assert_string_equal(pk_buffer_string(&got), want);
    pk_buffer_fini(&got);
    pk_vector_fini(&blocks);
}

static void assert_whole(struct pk_text code, const char *want)
{
    assert_blocks(code, code.length, (pk_labels){0}, want);
}

TEST(blocks_start_after_jumps_and_at_their_targets)
{
    assert_whole(BYTES("\x85\xff"       /* 0 test %edi, %edi */
                       "\x74\x07"       /* 2 je b */
                       "\xe8\0\x10\0\0" /* 4 call */
                       "\xff\xc0"       /* 9 inc %eax */
                       "\xff\xce"       /* b dec %esi */
                       "\x75\xfc"       /* d jne b */
                       "\xeb\xf3"       /* f jmp 4 */
                       "\xc3"),         /* 11 ret */
                 "*0-2 4-9 b-f. 11-11.");
}

TEST(a_tail_call_shares_no_block_with_a_jump)
{
    /* je 0, jmp away; then je away, jmp 0 */
    assert_whole(BYTES("\x74\xfe\xeb\x40"), "*0-0 2-2.");
    assert_whole(BYTES("\x74\x40\xeb\xfc"), "*0-0 2-2.");
}

TEST(a_jump_from_the_cold_part_makes_an_entry)
{
    /* je f.cold, nop, nop, ret; f.cold: jmp 3 */
    assert_blocks(BYTES("\x74\x03\x90\x90\xc3\xeb\xfc"), 5, (pk_labels){0}, "*0-0 2-2 *3-4.");
}

TEST(a_jump_past_the_end_is_no_branch)
{
    /* je 4, nop, ret */
    assert_whole(BYTES("\x74\x02\x90\xc3"), "*0-3.");
}

TEST(labels_start_blocks_unless_they_split_an_instruction)
{
    struct pk_label labels[] = {{BASE + 1, true}, {BASE + 2, false}, {BASE + 4, true}};
    /* inc %eax, inc %eax, ret */
    assert_blocks(BYTES("\xff\xc0\xff\xc0\xc3"), 5, (pk_labels){labels, 3, 3}, "*0-0 2-2 *4-4.");
}

TEST(a_function_with_data_in_it_has_no_blocks)
{
    assert_whole(BYTES("\x74\x01\x06\xc3"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_start_after_jumps_and_at_their_targets),
        cmocka_unit_test(a_tail_call_shares_no_block_with_a_jump),
        cmocka_unit_test(a_jump_from_the_cold_part_makes_an_entry),
        cmocka_unit_test(a_jump_past_the_end_is_no_branch),
        cmocka_unit_test(labels_start_blocks_unless_they_split_an_instruction),
        cmocka_unit_test(a_function_with_data_in_it_has_no_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
