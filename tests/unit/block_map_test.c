#include "unit.h"

#include "base/buffer.h"
#include "layout/plan.h"

#define BYTES(literal) ((struct pk_text){literal, sizeof(literal) - 1})
#define AT_1000 "\x00\x10\0\0\0\0\0\0"
#define AT_2000 "\x00\x20\0\0\0\0\0\0"
#define HASH "hashhash"

/* Two blocks of 4 and 6 bytes with 2 between them, and with no optional field. */
#define PLAIN_RANGE                                                                                \
    AT_1000 "\2"                                                                                   \
            "\0\0\4\x08"                                                                           \
            "\7\2\6\1"
#define PLAIN_BLOCKS "0:1000-1004 7:1006-100c"

/* A block is spelt "ID:START-END", and a bar parts two functions. */
static void assert_map(struct pk_text section, const char *want)
{
    struct pk_block_map map = {0};
    assert_ok(pk_block_map_decode(&map, section, "app"));
    struct pk_buffer got = {0};
    for (size_t i = 0; i < map.functions.count; i++) {
        struct pk_mapped_function function = map.functions.items[i];
        for (size_t j = 0; j < function.block_count; j++) {
            const struct pk_mapped_block *block = &map.blocks.items[function.first_block + j];
            pk_put_format(&got, "%s%" PRIu32 ":%" PRIx64 "-%" PRIx64,
                          j   ? " "
                          : i ? " | "
                              : "",
                          block->id, block->start, block->end);
        }
    }
    assert_string_equal(pk_buffer_string(&got), want);
    pk_buffer_fini(&got);
    pk_block_map_fini(&map);
}

static void assert_refused(struct pk_text section, const char *cause)
{
    struct pk_block_map map = {0};
    struct pk_error *error = pk_block_map_decode(&map, section, "app");
    if (!error || !strstr(error->message, cause))
        fail_msg("wanted '%s', got '%s'", cause, error ? error->message : "no error");
    pk_error_free(error);
    pk_block_map_fini(&map);
}

TEST(every_version_is_read)
{
    assert_map(BYTES("\2\0" PLAIN_RANGE), PLAIN_BLOCKS);
    assert_map(BYTES("\3\0" PLAIN_RANGE), PLAIN_BLOCKS);
    assert_map(BYTES("\4\0" PLAIN_RANGE), PLAIN_BLOCKS);
    assert_map(BYTES("\5\0\0" PLAIN_RANGE "\2\0" AT_2000 "\1\0\0\1\1"),
               PLAIN_BLOCKS " | 0:2000-2001");
}

TEST(a_size_counts_from_the_end_of_the_last_call)
{
    assert_map(BYTES("\5\x60\0" AT_1000 "\1"
                     "\0\0\2\5\x09\3\1" HASH),
               "0:1000-1011");
}

TEST(a_split_function_has_several_ranges)
{
    assert_map(BYTES("\5\x08\0\2" PLAIN_RANGE AT_2000 "\1\3\0\5\1"), PLAIN_BLOCKS " 3:2000-2005");
}

TEST(what_the_compiler_expected_is_skipped)
{
#define NEXT "\2\0" AT_2000 "\1\0\0\1\1"
    const char *want = PLAIN_BLOCKS " | 0:2000-2001";
    assert_map(BYTES("\2\1" PLAIN_RANGE "\x81\1" NEXT), want);
    assert_map(BYTES("\2\2" PLAIN_RANGE "\x09\x09" NEXT), want);
    assert_map(BYTES("\2\4" PLAIN_RANGE "\1\7\x09"
                     "\0" NEXT),
               want);
    assert_map(BYTES("\5\x87\0" PLAIN_RANGE "\x09"
                     "\x09\x09\1\7\x09\x09"
                     "\x09\x09\0" NEXT),
               want);
    assert_map(BYTES("\2\x12" AT_1000 "\2"
                     "\x09\x09" NEXT),
               "0:2000-2001");
}

TEST(an_unknown_version_or_feature_is_refused_by_name)
{
    assert_refused(BYTES("\6\0\0" PLAIN_RANGE), "version 6 is too new");
    assert_refused(BYTES("\1\0" PLAIN_RANGE), "version 1 is too old");
    assert_refused(BYTES("\5\0\1" PLAIN_RANGE), "feature 0x100 is too new");
    assert_refused(BYTES("\2\0" AT_1000 "\2\0\0\4\x08"), ".llvm_bb_addr_map");
}

/*
 * main has the blocks 0 to 3, of 4 bytes each from 0x1000, and only the last cannot fall through.
 * f has one block at 0x2000.
 */
#define MAIN_AND_F                                                                                 \
    "\2\0" AT_1000 "\4"                                                                            \
    "\0\0\4\x08"                                                                                   \
    "\1\0\4\x08"                                                                                   \
    "\2\0\4\x08"                                                                                   \
    "\3\0\4\1"                                                                                     \
    "\2\0" AT_2000 "\1\0\0\4\1"

static void assert_edge(const struct pk_count *edge, uint64_t from, uint64_t to, uint64_t count)
{
    uint64_t want[] = {from, to, count};
    uint64_t got[] = {edge->key[PK_FROM], edge->key[PK_TO], edge->count};
    assert_memory_equal(got, want, sizeof want);
}

TEST(traces_become_jumps_calls_and_a_plan)
{
    struct pk_block_map map = {0};
    assert_ok(pk_block_map_decode(&map, BYTES(MAIN_AND_F), "app"));
    struct pk_flow flow = {0};
    pk_counts_add(&flow.traces, 0x1002, 0x1008, 0x1009, 7); /* from block 0 to 2 */
    pk_counts_add(&flow.traces, 0x1009, 0x2000, 0x2003, 7); /* which calls f */
    pk_counts_add(&flow.traces, 0x2003, 0x100b, 0x100f, 7); /* and goes on into 3 */
    pk_counts_add(&flow.traces, 0x1002, 0x1006, 0x1009, 2); /* into the middle of a block */
    pk_counts_add(&flow.traces, 0x3000, 0x3010, 0x3020, 1);
    pk_counts_sort(&flow.traces);
    struct pk_block_counts counts;
    pk_count_blocks(&counts, &map, &(struct pk_binary){.machine = PK_X86_64}, &flow);
    assert_int_equal(counts.used, 21);
    assert_int_equal(counts.misfits, 2);
    assert_int_equal(counts.unmapped, 1);
    assert_int_equal(counts.jumps.count, 2);
    assert_edge(&counts.jumps.items[0], 0, 2, 7);
    assert_edge(&counts.jumps.items[1], 2, 3, 7);
    assert_int_equal(counts.calls.count, 1);
    assert_edge(&counts.calls.items[0], 0, 1, 7);

    pk_layout_plan plan = {0};
    pk_plan_layout(&plan, &map, &counts);
    assert_int_equal(plan.count, 2);
    assert_int_equal(plan.items[0].entry, 0x1000);
    assert_int_equal(plan.items[0].hot.count, 3);
    assert_memory_equal(plan.items[0].hot.items, ((uint32_t[]){0, 2, 3}), 3 * sizeof(uint32_t));
    assert_true(plan.items[0].has_cold_part);
    assert_false(plan.items[1].has_cold_part);
    pk_layout_plan_fini(&plan);
    pk_block_counts_fini(&counts);
    pk_flow_fini(&flow);
    pk_block_map_fini(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_version_is_read),
        cmocka_unit_test(a_size_counts_from_the_end_of_the_last_call),
        cmocka_unit_test(a_split_function_has_several_ranges),
        cmocka_unit_test(what_the_compiler_expected_is_skipped),
        cmocka_unit_test(an_unknown_version_or_feature_is_refused_by_name),
        cmocka_unit_test(traces_become_jumps_calls_and_a_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
