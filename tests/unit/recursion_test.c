#include "unit.h"

#include "base/buffer.h"
#include "generate/recursion.h"

enum { ANY = 99 };

/* Each letter is a call. */
static void assert_shortened(const char *given, uint64_t max_cycle, uint64_t max_depth,
                             const char *want)
{
    pk_calls calls = {0};
    for (; *given; given++)
        *pk_vector_add(&calls) = (uint32_t)*given;
    pk_shorten_calls(&calls, max_cycle, max_depth);
    struct pk_buffer got = {0};
    for (size_t i = 0; i < calls.count; i++)
        pk_put_char(&got, (char)calls.items[i]);
    assert_string_equal(pk_buffer_string(&got), want);
    pk_buffer_fini(&got);
    pk_vector_fini(&calls);
}

TEST(one_round_of_each_cycle_stays)
{
    assert_shortened("", ANY, ANY, "");
    assert_shortened("abcab", ANY, ANY, "abcab");
    assert_shortened("abbbcbcd", ANY, ANY, "abcd");
    assert_shortened("xabcabcabcaby", ANY, ANY, "xabcaby");
}

TEST(longer_cycles_than_the_limit_stay_whole)
{
    assert_shortened("aabab", 0, ANY, "aabab");
    assert_shortened("aabab", 1, ANY, "abab");
    assert_shortened("aabab", 2, ANY, "ab");
}

TEST(the_depth_is_counted_after_compression)
{
    assert_shortened("abccc", ANY, 2, "bc");
    assert_shortened("abc", ANY, 0, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_round_of_each_cycle_stays),
        cmocka_unit_test(longer_cycles_than_the_limit_stay_whole),
        cmocka_unit_test(the_depth_is_counted_after_compression),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
