/* Adding up packed bodies, in whatever order their items are. */
#include "unit.h"

#include "profiles.h"
#include "sampleprof/transform/transform.h"

static void add_input(struct pk_profile *sum, const char *text, uint64_t weight)
{
    struct pk_profile part;
    assert_ok(read_profile(&part, pk_text_of(text), NULL));
    pk_profile_weigh(&part, (struct pk_ratio){weight, 1});
    pk_profile_merge(sum, &part);
    pk_profile_fini(&part);
}

static void assert_text(struct pk_profile *profile, const char *text)
{
    struct pk_buffer bytes = {0};
    assert_ok(write_profile(profile, (struct pk_encoding){.format = PK_TEXT}, &bytes));
    assert_string_equal(pk_buffer_string(&bytes), text);
    pk_buffer_fini(&bytes);
}

/* SUM must be TEXT: as it is, in the bytes of extbinary, and after repacking. Frees SUM. */
static void assert_sum(struct pk_profile *sum, const char *text)
{
    const struct pk_encoding extbinary = {.format = PK_EXTBINARY};
    struct pk_profile plain;
    struct pk_buffer want = {0}, got = {0};
    assert_ok(read_profile(&plain, pk_text_of(text), NULL));
    assert_ok(write_profile(&plain, extbinary, &want));
    for (int round = 0; round < 2; round++) {
        pk_profile_settle(sum);
        assert_text(sum, text);
        assert_ok(write_profile(sum, extbinary, &got));
        assert_int_equal(got.size, want.size);
        assert_memory_equal(got.data, want.data, want.size);
        pk_profile_repack(sum);
    }
    pk_profile_fini(&plain);
    pk_profile_fini(sum);
    pk_buffer_fini(&want);
    pk_buffer_fini(&got);
}

static struct pk_profile sum_of(const char *first, const char *second, uint64_t weight)
{
    struct pk_profile sum;
    pk_profile_init(&sum, 1);
    add_input(&sum, first, 1);
    if (second)
        add_input(&sum, second, weight);
    pk_profile_settle(&sum);
    return sum;
}

TEST(bodies_are_added_at_every_depth)
{
    struct pk_profile sum =
        sum_of("f:500:1\n 1: 10 x:6 y:4\n 3: 200\n 2: g:20\n  1: 20\n  2: k:1\n   9.300: 1\n"
               " 4: h:7\n  1: 7\n",
               "f:30:2\n 1: 5 y:3 a:2\n 1.1: 0\n 2: a:1\n  5: 1 x:1\n 2: g:100\n  0: 1\n  1: 99\n"
               " 70000.1: h:0\n",
               3);
    assert_sum(&sum, "f:590:7\n 1: 25 y:13 a:6 x:6\n 1.1: 0\n 3: 200\n 2: a:3\n  5: 3 x:3\n"
                     " 2: g:320\n  0: 3\n  1: 317\n  2: k:1\n   9.300: 1\n 4: h:7\n  1: 7\n"
                     " 70000.1: h:0\n");
}

TEST(items_may_come_in_any_order_and_keys_may_repeat)
{
    static const struct {
        const char *input, *alone, *twice;
    } cases[] = {
        {"f:1:0\n 2: 1\n 1: 5\n", "f:1:0\n 1: 5\n 2: 1\n", "f:2:0\n 1: 10\n 2: 2\n"},
        {"f:1:0\n 1: 1\n 1: 5\n", "f:1:0\n 1: 6\n", "f:2:0\n 1: 12\n"},
        {"f:1:0\n 2: g:1\n 1: g:2\n", "f:1:0\n 1: g:2\n 2: g:1\n", "f:2:0\n 1: g:4\n 2: g:2\n"},
        {"f:1:0\n 1: h:1\n 1: g:2\n", "f:1:0\n 1: g:2\n 1: h:1\n", "f:2:0\n 1: g:4\n 1: h:2\n"},
        {"f:1:0\n 1: g:1\n 1: g:2\n", "f:1:0\n 1: g:3\n", "f:2:0\n 1: g:6\n"},
        {"f:1:0\n 1: g:1\n  2: 1 t:1\n  1: 1\n", "f:1:0\n 1: g:1\n  1: 1\n  2: 1 t:1\n",
         "f:2:0\n 1: g:2\n  1: 2\n  2: 2 t:2\n"},
        {"f:1:0\n 2: g:1\n  5: h:1\n  4: 3\n 1: 1 t:1\n",
         "f:1:0\n 1: 1 t:1\n 2: g:1\n  4: 3\n  5: h:1\n",
         "f:2:0\n 1: 2 t:2\n 2: g:2\n  4: 6\n  5: h:2\n"},
        {"f:1:0\n 1: vtables w:1 v:2\n 1: 3\n 2: g:1\n  !Attributes: 1\n",
         "f:1:0\n 1: 3\n 1: vtables v:2 w:1 \n 2: g:1\n  !Attributes: 1\n",
         "f:2:0\n 1: 6\n 1: vtables v:4 w:2 \n 2: g:2\n  !Attributes: 1\n"},
    };
    for (size_t i = 0; i < PK_COUNT(cases); i++) {
        struct pk_profile alone = sum_of(cases[i].input, NULL, 0);
        struct pk_profile twice = sum_of(cases[i].input, cases[i].input, 1);
        assert_sum(&alone, cases[i].alone);
        assert_sum(&twice, cases[i].twice);
    }
}

/* A function with a line and an inlinee at every STEP-th offset from FIRST up to END. */
static char *long_function(const char *header, unsigned first, unsigned step, unsigned end)
{
    struct pk_buffer text = {0};
    pk_put_string(&text, header);
    for (unsigned offset = first; offset < end; offset += step)
        pk_put_format(&text, " %u: %u\n", offset, offset);
    for (unsigned offset = first; offset < end; offset += step)
        pk_put_format(&text, " %u: g:%u\n  1: 1\n", offset, offset);
    return pk_buffer_string(&text);
}

TEST(the_length_of_a_list_may_take_several_bytes)
{
    static const unsigned lengths[] = {127, 128, 255, 256, 16383, 16384};
    for (size_t i = 0; i < PK_COUNT(lengths); i++) {
        char *even = long_function("f:1:0\n", 0, 2, lengths[i]);
        char *odd = long_function("f:1:0\n", 1, 2, lengths[i]);
        char *all = long_function("f:2:0\n", 0, 1, lengths[i]);
        struct pk_profile sum = sum_of(even, odd, 1);
        assert_sum(&sum, all);
        free(even);
        free(odd);
        free(all);
    }
}

TEST(a_function_that_is_listed_very_often_is_added_up)
{
    enum { COUNT = 1000 };
    struct pk_buffer repeated = {0}, once = {0};
    pk_put_format(&once, "f:%d:%d\n 0: %d\n", 2 * COUNT, COUNT, COUNT);
    for (unsigned i = 1; i <= COUNT; i++) {
        pk_put_format(&repeated, "f:2:1\n 0: 1\n %u: g:1\n", i);
        pk_put_format(&once, " %u: g:1\n", i);
    }
    struct pk_profile sum = sum_of(pk_buffer_string(&repeated), NULL, 0);
    assert_sum(&sum, pk_buffer_string(&once));
    pk_buffer_fini(&repeated);
    pk_buffer_fini(&once);
}

TEST(counts_saturate_and_that_is_known_before_writing)
{
    struct pk_profile sum =
        sum_of("f:1:0\n 1: 18446744073709551610 t:1\n", "f:1:0\n 1: 3 t:9223372036854775808\n", 2);
    assert_true(pk_profile_saturates(&sum));
    assert_sum(&sum, "f:3:0\n 1: 18446744073709551615 t:18446744073709551615\n");
}

TEST(a_body_may_have_more_late_lines_than_a_byte_counts)
{
    struct pk_buffer mixed = {0};
    pk_put_string(&mixed, "f:1:0\n");
    for (unsigned offset = 0; offset < 300; offset++)
        pk_put_format(&mixed, " %u: %u\n %u: g:%u\n  1: 1\n", offset, offset, offset, offset);
    char *sorted = long_function("f:1:0\n", 0, 1, 300);
    struct pk_profile sum = sum_of(pk_buffer_string(&mixed), NULL, 0);
    assert_sum(&sum, sorted);
    free(sorted);
    pk_buffer_fini(&mixed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bodies_are_added_at_every_depth),
        cmocka_unit_test(items_may_come_in_any_order_and_keys_may_repeat),
        cmocka_unit_test(the_length_of_a_list_may_take_several_bytes),
        cmocka_unit_test(a_function_that_is_listed_very_often_is_added_up),
        cmocka_unit_test(counts_saturate_and_that_is_known_before_writing),
        cmocka_unit_test(a_body_may_have_more_late_lines_than_a_byte_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
