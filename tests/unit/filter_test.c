#include "unit.h"

#include "profiles.h"
#include "sampleprof/transform/transform.h"

static const char nested[] = "f:10:1\n 1: 3 t:2 u:1\n 2: g:7\n  1: 3 t:3\n  2: h:4\n   1: 4\n"
                             "g:5:1\n 1: 5\n";

#define PATTERN(text) ((pk_strings){.items = (const char *[]){text}, .count = 1})
#define KEEP(text) ((struct pk_filter_options){.lists[PK_KEEPING].patterns = PATTERN(text)})
#define REMOVE(text) ((struct pk_filter_options){.lists[PK_REMOVING].patterns = PATTERN(text)})

static void assert_filtered(const char *given, struct pk_filter_options options, const char *want)
{
    struct pk_profile profile;
    struct pk_filter *filter;
    struct pk_buffer text = {0};
    assert_ok(read_profile(&profile, pk_text_of(given), NULL));
    assert_ok(pk_filter_new(&filter, &options));
    assert_ok(pk_profile_filter(&profile, NULL, filter));
    assert_ok(write_profile(&profile, (struct pk_encoding){.format = PK_TEXT}, &text));
    assert_string_equal(pk_buffer_string(&text), want);
    pk_buffer_fini(&text);
    pk_filter_free(filter);
    pk_profile_fini(&profile);
}

TEST(no_patterns_make_no_filter)
{
    struct pk_filter *filter;
    assert_ok(pk_filter_new(&filter, &(struct pk_filter_options){.anywhere = true}));
    assert_null(filter);
}

TEST(a_literal_path_and_its_regular_expression_agree)
{
    const char *without_h = "f:6:1\n 1: 3 t:2 u:1\n 2: g:3\n  1: 3 t:3\ng:5:1\n 1: 5\n";
    assert_filtered(nested, REMOVE("f:2 @ g:2 @ h"), without_h);
    assert_filtered(nested, REMOVE("\"^f:2 @ g:2 @ h$\""), without_h);

    const char *only_t = "f:6:1\n 1: 3\n 2: g:3\n  1: 3 t:3\n";
    assert_filtered(nested, KEEP("f:2 @ g:1 @@ t"), only_t);
    assert_filtered(nested, KEEP("\"^f:2 @ g:1 @@ t$\""), only_t);
}

TEST(a_pattern_without_a_separator_stays_at_the_top)
{
    assert_filtered(nested, KEEP("\"g\""), "g:5:1\n 1: 5\n");
    assert_filtered(nested, REMOVE("\"[ht]\""), nested);
}

TEST(a_name_may_hold_colons_within_a_path)
{
    assert_filtered("a::f:5:0\n 1: b::g:2\n", REMOVE("a::f:1 @ b::g"), "a::f:3:0\n");
}

TEST(llvm_patterns_are_unanchored_and_see_no_brackets)
{
    struct pk_filter_options options = KEEP("^a:1 @ b");
    options.dialect = PK_LLVM_MERGE_PATTERNS;
    assert_filtered("[a:1 @ bc]:2:0\n[a]:1:0\n", options, "[a:1 @ bc]:2:0\n");
}

TEST(a_malformed_pattern_is_bad_usage)
{
    const char *bad[] = {"\"", "\"a", "\"(a\"", "\"a{2,1}\""};
    for (size_t i = 0; i < PK_COUNT(bad); i++) {
        struct pk_filter *filter;
        struct pk_error *error = pk_filter_new(&filter, &KEEP(bad[i]));
        assert_int_equal(error ? error->status : 0, PK_BAD_USAGE);
        pk_error_free(error);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_patterns_make_no_filter),
        cmocka_unit_test(a_literal_path_and_its_regular_expression_agree),
        cmocka_unit_test(a_pattern_without_a_separator_stays_at_the_top),
        cmocka_unit_test(a_name_may_hold_colons_within_a_path),
        cmocka_unit_test(llvm_patterns_are_unanchored_and_see_no_brackets),
        cmocka_unit_test(a_malformed_pattern_is_bad_usage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
