#include "base/escape.h"
#include "unit.h"

#include "base/arena.h"
#include "base/cursor.h"
#include "base/heap.h"
#include "base/hex.h"
#include "base/index.h"
#include "base/input.h"
#include "base/lines.h"
#include "base/output.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "base/uleb.h"

static void assert_failure(struct pk_error *error, const char *message)
{
    assert_string_equal(error ? error->message : "no error", message);
    pk_error_free(error);
}

static void check_hex(uint64_t value)
{
    char want[40], got[40];
    size_t width = (size_t)snprintf(want, sizeof want, "%" PRIx64, value);
    *pk_encode_hex(got, value) = '\0';
    assert_string_equal(got, want);
    uint64_t read = 0;
    for (const char *after = "/:@G`g \x10\xb0\xe1"; *after; after++) {
        snprintf(got, sizeof got, *after % 2 ? "%" PRIX64 : "%" PRIx64, value);
        memset(got + width, *after, PK_VECTOR_BYTES);
        const char *next = got;
        assert_true(pk_scan_hex(&next, got + width + PK_VECTOR_BYTES, &read));
        assert_int_equal(read, value);
        assert_ptr_equal(next, got + width);
    }
    snprintf(got, sizeof got, "%16" PRIx64, value);
    assert_true(pk_padded_to_hex(got, &read));
    assert_int_equal(read, value);
    got[PK_HEX_DIGITS - 1] = ' ';
    assert_false(pk_padded_to_hex(got, &read));
}

static void check_number(uint64_t value)
{
    check_hex(value);
    char want[32] = {0}, got[32] = {0};
    size_t size = (size_t)(pk_encode_uleb(want, value) - want);
    assert_int_equal(pk_encode_uleb_word(got, value) - got, size);
    assert_memory_equal(got, want, size);
    memset(got + size, 0xff, PK_ULEB_PADDING);
    const uint8_t *at = (const uint8_t *)got;
    assert_int_equal(pk_take_small_uleb(&at), value);
    assert_ptr_equal(at, got + size);

    snprintf(want, sizeof want, "%" PRIu64, value);
    *pk_encode_decimal(got, value) = '\0';
    assert_string_equal(got, want);
    for (const char *after = "/:\n\xb0"; *after; after++) {
        memset(got + strlen(want), *after, 9);
        const char *next = got;
        uint64_t read = 0;
        assert_true(pk_scan_decimal(&next, got + sizeof got, &read));
        assert_int_equal(read, value);
        assert_ptr_equal(next, got + strlen(want));
    }
}

TEST(numbers_taken_a_word_at_a_time_are_the_same)
{
    for (unsigned bit = 0; bit < 64; bit++) {
        check_number((uint64_t)1 << bit);
        check_number(UINT64_MAX >> bit);
        check_number(pk_hash_pair(bit, 0) >> bit);
    }
    for (uint64_t power = 1, digits = 1; digits <= 20; digits++, power *= 10) {
        check_number(power);
        check_number(power - 1);
    }
    for (uint64_t four_digits = 0; four_digits < 10000; four_digits++)
        check_number(four_digits * 10001);
}

TEST(numbers_survive_encoding_at_every_width)
{
    struct pk_buffer bytes = {0};
    for (unsigned bit = 0; bit < 64; bit++) {
        pk_put_uleb(&bytes, (uint64_t)1 << bit);
        pk_put_uleb(&bytes, UINT64_MAX >> bit);
    }
    struct pk_cursor in = pk_cursor_over(bytes.data, bytes.size, "file", "part");
    for (unsigned bit = 0; bit < 64; bit++) {
        assert_int_equal(pk_read_uleb(&in), (uint64_t)1 << bit);
        assert_int_equal(pk_read_uleb(&in), UINT64_MAX >> bit);
    }
    assert_int_equal(pk_cursor_left(&in), 0);
    assert_ok(pk_cursor_error(&in));
    pk_buffer_fini(&bytes);
}

TEST(decimals_agree_with_printf_around_each_power_of_ten)
{
    for (uint64_t power = 1, digits = 1; digits <= PK_MAX_DECIMAL; power *= 10, digits++) {
        for (uint64_t value = power - 1; value <= power + 1; value++) {
            char want[PK_MAX_DECIMAL + 1];
            snprintf(want, sizeof want, "%" PRIu64, value);
            struct pk_buffer got = {0};
            pk_put_decimal(&got, value);
            assert_string_equal(pk_buffer_string(&got), want);
            uint64_t parsed = 0;
            assert_true(pk_text_to_u64(pk_buffer_text(&got), &parsed));
            assert_int_equal(parsed, value);
            pk_buffer_fini(&got);
        }
    }
    assert_string_equal(pk_grouped(999).text, "999");
    assert_string_equal(pk_grouped(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

TEST(short_decimals_agree_with_printf)
{
    for (unsigned value = 0; value <= 1001; value++) {
        char want[PK_MAX_DECIMAL + 1], got[PK_MAX_DECIMAL + 1];
        snprintf(want, sizeof want, "%u", value);
        *pk_encode_short_decimal(got, value) = '\0';
        assert_string_equal(got, want);
    }
}

static void check_fixed(double value)
{
    for (unsigned decimals = 0; decimals <= 4; decimals++) {
        char want[PK_MAX_FIXED + 1], got[PK_MAX_FIXED + 1];
        snprintf(want, sizeof want, "%.*f", (int)decimals, value);
        *pk_encode_fixed(got, value, decimals) = '\0';
        assert_string_equal(got, want);
    }
}

/* Fractions of 2^k are exact halves, and those of 10^k lie next to one. */
TEST(fixed_point_numbers_round_as_printf_does)
{
    for (int i = -3000; i <= 3000; i++) {
        check_fixed(i / 64.0);
        check_fixed(i / 100000.0);
        check_fixed(i / 7.0);
        check_fixed(i * 1234567890123.00005);
    }
    check_fixed(-0.0);
    check_fixed(1e22);
}

TEST(only_whole_decimals_of_64_bits_parse)
{
    uint64_t value = 0;
    assert_true(pk_text_to_u64(pk_text_of("018446744073709551615"), &value));
    assert_int_equal(value, UINT64_MAX);
    const char *bad[] = {"", "18446744073709551616", "184467440737095516150", "-1", "1 ", "0x1"};
    for (size_t i = 0; i < PK_COUNT(bad); i++)
        assert_false(pk_text_to_u64(pk_text_of(bad[i]), &value));
}

TEST(a_cursor_keeps_its_first_failure_and_then_reads_zeros)
{
    struct pk_cursor in = pk_cursor_over("\x05\x06\x07", 3, "file", "part");
    assert_int_equal(pk_read_uleb(&in), 5);
    pk_cursor_fail(&in, "first");
    pk_cursor_fail(&in, "second");
    assert_int_equal(pk_read_uleb(&in), 0);
    assert_failure(pk_cursor_error(&in), "file: part, offset 0x1: first");
}

TEST(a_cursor_refuses_what_is_not_there)
{
    const char *numbers[] = {"", "\x80", "\x80\x80\x80",
                             "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02"};
    for (size_t i = 0; i < PK_COUNT(numbers); i++) {
        struct pk_cursor in = pk_cursor_over(numbers[i], strlen(numbers[i]), "file", "part");
        assert_int_equal(pk_read_uleb(&in), 0);
        assert_true(in.failed);
    }
    const struct pk_cursor start = pk_cursor_over("\x02wxyz", 5, "file", "part");
    struct pk_cursor fits = start, too_many = start, no_nul = start, too_short = start;
    assert_int_equal(pk_read_count(&fits, 2), 2);
    assert_int_equal(pk_read_count(&too_many, 3), 0);
    assert_int_equal(pk_read_string(&no_nul).length, 0);
    assert_int_equal(pk_read_u64(&too_short), 0);
    assert_true(!fits.failed && too_many.failed && no_nul.failed && too_short.failed);
}

TEST(printable_text_keeps_utf8_and_escapes_the_rest)
{
    struct pk_buffer text = {0};
    pk_put_printable(&text, pk_text_of("\xc3\xb6 \x1b \xff \xc0\x80 \xed\xa0\x80 \xe2\x82"));
    assert_string_equal(pk_buffer_string(&text),
                        "\xc3\xb6 \\x1b \\xff \\xc0\\x80 \\xed\\xa0\\x80 \\xe2\\x82");
    pk_buffer_fini(&text);
}

TEST(a_block_keeps_its_bytes_as_it_grows_through_every_size)
{
    enum { STEP = 4093, MAX_BYTES = 64 * PK_HUGE_PAGE };
    unsigned char *block = NULL;
    size_t marked = 0;
    for (size_t size = 100000; size < MAX_BYTES; size += size / 2) {
        block = pk_resize(block, size, 1);
        for (size_t at = 0; at < marked; at += STEP)
            assert_int_equal(block[at], at % 251);
        for (; marked < size; marked += STEP)
            block[marked] = (unsigned char)(marked % 251);
    }
    free(block);
}

TEST(an_arena_keeps_small_and_large_blocks_apart)
{
    struct pk_arena arena = {0};
    char *blocks[24];
    for (size_t i = 0; i < PK_COUNT(blocks); i++) {
        size_t size = ((size_t)1 << i * 7 % 23) + 1;
        blocks[i] = memset(pk_arena_alloc(&arena, size), (int)i, size);
        assert_int_equal((uintptr_t)blocks[i] % 8, 0);
    }
    for (size_t i = 0; i < PK_COUNT(blocks); i++) {
        assert_int_equal(blocks[i][0], i);
        assert_int_equal(blocks[i][(size_t)1 << i * 7 % 23], i);
    }
    pk_arena_fini(&arena);
}

TEST(an_index_finds_every_id_of_a_hash_as_it_grows)
{
    enum { IDS = 3000, HASHES = 1000 };
    struct pk_index index = {0};
    for (uint32_t id = 0; id < IDS; id++)
        pk_index_add(&index, id % HASHES * 4096, id);
    for (uint32_t key = 0; key <= HASHES; key++) {
        struct pk_lookup lookup = pk_index_lookup(&index, key * 4096);
        size_t found = 0;
        for (uint32_t id; pk_lookup_next(&lookup, &id); found++)
            assert_int_equal(id % HASHES, key);
        assert_int_equal(found, key < HASHES ? IDS / HASHES : 0);
    }
    pk_index_fini(&index);
}

static int compare_majors(const void *a, const void *b)
{
    return PK_COMPARE(((const struct pk_sort_key *)a)->major,
                      ((const struct pk_sort_key *)b)->major);
}

/* Scrambled majors with many ties, in which the index records the first order. */
static struct pk_sort_key *scrambled_keys(size_t count)
{
    struct pk_sort_key *keys = pk_alloc(count + 1, sizeof *keys);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (struct pk_sort_key){.major = pk_hash_pair(i % 97, count), .index = i};
    return keys;
}

static void assert_sorted_stably_and_free(struct pk_sort_key *keys, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(keys[i].major, pk_hash_pair(keys[i].index % 97, count));
        if (i > 0 && keys[i - 1].major >= keys[i].major)
            assert_true(keys[i - 1].major == keys[i].major && keys[i - 1].index < keys[i].index);
    }
    free(keys);
}

TEST(every_sort_is_stable_at_every_size)
{
    const size_t counts[] = {0, 1, 2, 7, 8, 9, 17, 100, 1000, 70001};
    for (size_t i = 0; i < PK_COUNT(counts); i++) {
        struct pk_sort_key *keys = scrambled_keys(counts[i]);
        pk_sort(keys, counts[i], sizeof *keys, compare_majors);
        assert_sorted_stably_and_free(keys, counts[i]);

        keys = scrambled_keys(counts[i]);
        pk_sort_keys(keys, counts[i]);
        assert_sorted_stably_and_free(keys, counts[i]);

        keys = scrambled_keys(counts[i]);
        pk_sort_in_parallel(keys, counts[i], sizeof *keys, compare_majors, 3);
        assert_sorted_stably_and_free(keys, counts[i]);
    }
}

TEST(keys_of_one_major_are_sorted_by_minor)
{
    enum { COUNT = 5000 };
    struct pk_sort_key *keys = pk_alloc(COUNT, sizeof *keys);
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t rank = i * 7 % COUNT;
        keys[i] = (struct pk_sort_key){(uint64_t)(rank / 100) << 50, rank % 100 * 40000000, rank};
    }
    pk_sort_keys(keys, COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        assert_int_equal(keys[i].index, i);
    free(keys);
}

static struct pk_error *visit_until_500(void *context, size_t item, unsigned worker PK_UNUSED)
{
    ((char *)context)[item]++;
    return item < 500 ? NULL : pk_fail("item %zu", item);
}

TEST(a_heap_gives_its_items_back_in_order)
{
    enum { COUNT = 101 };
    PK_VECTOR(uint64_t) heap = {0};
    for (uint64_t i = 0; i < COUNT; i++)
        pk_heap_push(&heap, &(uint64_t){i * 37 % COUNT}, pk_compare_starts);
    for (uint64_t i = 0; i < COUNT; i++) {
        assert_int_equal(heap.items[0], i);
        pk_heap_pop(&heap, pk_compare_starts);
    }
    assert_int_equal(heap.count, 0);
    pk_vector_fini(&heap);
}

TEST(a_parallel_loop_reports_the_lowest_failure)
{
    for (unsigned threads = 1; threads <= 8; threads++) {
        char visits[1000] = {0};
        assert_failure(pk_parallel_for(threads, sizeof visits, visit_until_500, visits),
                       "item 500");
        for (size_t i = 0; i <= 500; i++)
            assert_int_equal(visits[i], 1);
        assert_int_equal(visits[999], 0);
    }
}

enum { PIPELINE_SLOTS = 3, INNER_ITEMS = 50 };

struct relay {
    _Atomic size_t slots[PIPELINE_SLOTS];
    size_t consumed, faults;
};

static void add_item(void *sum, size_t item, unsigned worker PK_UNUSED)
{
    *(_Atomic size_t *)sum += item;
}

static void fill_slot(void *context, size_t item, unsigned slot, unsigned worker PK_UNUSED)
{
    struct relay *relay = context;
    relay->slots[slot] = item;
    pk_parallel_each(8, INNER_ITEMS, add_item, (void *)&relay->slots[slot]);
}

static void check_slot(void *context, size_t item, unsigned slot)
{
    struct relay *relay = context;
    pk_parallel_each(8, INNER_ITEMS, add_item, (void *)&relay->slots[slot]);
    relay->faults += item != relay->consumed++ ||
                     relay->slots[slot] != item + (size_t)INNER_ITEMS * (INNER_ITEMS - 1);
}

TEST(a_pipeline_consumes_in_order_around_inner_loops)
{
    for (unsigned threads = 1; threads <= 8; threads++) {
        struct relay relay = {0};
        struct pk_pipeline stages = {
            .produce = fill_slot, .consume = check_slot, .slots = PIPELINE_SLOTS};
        pk_parallel_in_order(threads, 500, &stages, &relay);
        assert_int_equal(relay.consumed, 500);
        assert_int_equal(relay.faults, 0);
    }
}

static void encode_letter(void *context PK_UNUSED, size_t piece, unsigned worker PK_UNUSED,
                          struct pk_buffer *into)
{
    pk_put_char(into, (char)('a' + piece));
}

TEST(pieces_are_written_in_order)
{
    struct pk_output output;
    pk_output_to_memory(&output);
    pk_output_pieces(&output, 4, 26, encode_letter, NULL);
    assert_string_equal(pk_buffer_string(&output.buffer), "abcdefghijklmnopqrstuvwxyz");
    assert_ok(pk_output_close(&output, NULL));
}

static struct pk_error *collect_line(void *context, struct pk_text line)
{
    pk_put_format(context, "<%s>", line.start);
    return line.start[0] == '!' ? pk_fail("refused") : NULL;
}

TEST(list_lines_are_trimmed_and_numbered)
{
    const char list[] = "\xef\xbb\xbf a b \r\n\n  # note\nc\n!";
    struct pk_input input;
    struct pk_buffer seen = {0};
    pk_input_from_memory(&input, "list", list, strlen(list));
    assert_failure(pk_read_list(&input, collect_line, &seen), "list:5: refused");
    assert_string_equal(pk_buffer_string(&seen), "<a b><c><!>");
    pk_buffer_fini(&seen);
    pk_input_close(&input);
}

static void assert_file_holds(const char *path, const char *want)
{
    struct pk_input input;
    struct pk_buffer contents = {0};
    assert_ok(pk_input_open(&input, path));
    assert_ok(pk_input_read_all(&input, &contents));
    assert_string_equal(pk_buffer_string(&contents), want);
    pk_input_close(&input);
    pk_buffer_fini(&contents);
}

/* Each line has its own number. */
static struct pk_error *check_line(void *last_number, const struct pk_text_line *line)
{
    uint64_t number;
    if (!pk_text_to_u64(line->text, &number) || number != line->number ||
        number != ++*(uint64_t *)last_number)
        return pk_fail("found %.*s", PK_TEXT_ARGS(line->text));
    return NULL;
}

static struct pk_error *check_block(void *last_number, struct pk_text block,
                                    unsigned slot PK_UNUSED, size_t *line)
{
    return pk_visit_lines(block, line, check_line, last_number);
}

TEST(blocks_are_visited_in_order_up_to_the_first_failure)
{
    struct pk_buffer text = {0};
    for (int number = 1; number < 400000; number++)
        pk_put_format(&text, "%d\n", number % 150000);
    for (unsigned threads = 1; threads <= 4; threads++) {
        struct pk_input input;
        pk_input_from_memory(&input, "in", text.data, text.size);
        uint64_t last = 0;
        struct pk_block_stages stages = {.visit = check_block, .slots = 3};
        assert_failure(pk_read_blocks(&input, threads, &stages, &last), "in:150000: found 0");
        assert_int_equal(last, 149999);
    }
    pk_buffer_fini(&text);
}

TEST(outputs_that_are_open_together_end_independently)
{
    char folder[] = "/tmp/profkit-test-XXXXXX", paths[3][sizeof folder + 2];
    struct pk_output outputs[3];
    assert_non_null(mkdtemp(folder));
    for (size_t i = 0; i < 3; i++) {
        snprintf(paths[i], sizeof paths[i], "%s/%c", folder, (char)('a' + i));
        assert_ok(pk_output_open(&outputs[i], paths[i]));
        pk_put_decimal(&outputs[i].buffer, i);
    }
    assert_failure(pk_output_close(&outputs[1], pk_fail("given up")), "given up");
    assert_ok(pk_output_close(&outputs[2], NULL));
    assert_ok(pk_output_close(&outputs[0], NULL));
    assert_file_holds(paths[0], "0");
    assert_file_holds(paths[2], "2");
    assert_int_equal(remove(paths[0]) | remove(paths[2]), 0);
    assert_int_equal(remove(folder), 0); /* which fails unless the folder is empty */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_taken_a_word_at_a_time_are_the_same),
        cmocka_unit_test(a_pipeline_consumes_in_order_around_inner_loops),
        cmocka_unit_test(numbers_survive_encoding_at_every_width),
        cmocka_unit_test(decimals_agree_with_printf_around_each_power_of_ten),
        cmocka_unit_test(short_decimals_agree_with_printf),
        cmocka_unit_test(fixed_point_numbers_round_as_printf_does),
        cmocka_unit_test(only_whole_decimals_of_64_bits_parse),
        cmocka_unit_test(a_cursor_keeps_its_first_failure_and_then_reads_zeros),
        cmocka_unit_test(a_cursor_refuses_what_is_not_there),
        cmocka_unit_test(printable_text_keeps_utf8_and_escapes_the_rest),
        cmocka_unit_test(a_block_keeps_its_bytes_as_it_grows_through_every_size),
        cmocka_unit_test(an_arena_keeps_small_and_large_blocks_apart),
        cmocka_unit_test(an_index_finds_every_id_of_a_hash_as_it_grows),
        cmocka_unit_test(every_sort_is_stable_at_every_size),
        cmocka_unit_test(keys_of_one_major_are_sorted_by_minor),
        cmocka_unit_test(a_heap_gives_its_items_back_in_order),
        cmocka_unit_test(a_parallel_loop_reports_the_lowest_failure),
        cmocka_unit_test(pieces_are_written_in_order),
        cmocka_unit_test(list_lines_are_trimmed_and_numbered),
        cmocka_unit_test(blocks_are_visited_in_order_up_to_the_first_failure),
        cmocka_unit_test(outputs_that_are_open_together_end_independently),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
