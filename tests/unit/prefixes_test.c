#include "unit.h"

#include "pattern/prefixes.h"
#include "pattern/regex.h"

TEST(a_prefix_is_what_every_match_starts_with)
{
    static const struct {
        const char *regex, *prefix;
    } cases[] = {
        {"^_ZN3art", "^_ZN3art"}, {"foo.*bar", "foo"},  {"^.*foo$", "foo"},
        {"colou?r", "colo"},      {"ab{0,2}", "a"},     {"\\[main:2 @ f\\.", "[main:2 @ f."},
        {"foo(a|b)", "fo"},       {"foo|bar", ""},      {"foo[(]|bar", ""},
        {"foo\\(|bar", ""},       {"ab(?#note)?", "a"}, {"ab\\E*", "a"},
        {"(?i)foo", ""},          {"\\dfoo", ""},
    };
    for (size_t i = 0; i < PK_COUNT(cases); i++) {
        struct pk_regex_prefix prefix = pk_regex_prefix_of(pk_text_of(cases[i].regex));
        assert_int_equal(prefix.is_anchored, *cases[i].prefix == '^');
        assert_string_equal(pk_buffer_string(&prefix.text), cases[i].prefix + prefix.is_anchored);
        pk_buffer_fini(&prefix.text);
    }
}

static void put_random(struct pk_buffer *out, const char *const *pieces, size_t choices,
                       uint64_t random)
{
    out->size = 0;
    for (uint64_t left = 1 + random % 6; left; left--)
        pk_put_string(out, pieces[(random >> 8 * left) % choices]);
}

TEST(a_regular_expression_that_matches_is_always_a_candidate)
{
    static const char *const pieces[] = {"a",    "b",   "(",    ".",     "ab",  "^",
                                         "$",    "?",   "*",    "+",     "|",   ")",
                                         ".*",   "{0}", "\\.",  "\\(",   "\\E", "\\Q",
                                         "[a(]", "(?:", "(?i)", "(?#|)", "\\K", "(*ACCEPT)"};
    enum { LITERAL_PIECES = 4 };
    struct pk_buffer source = {0}, subject = {0};
    struct pk_matcher matcher = {0};
    pk_pattern_ids candidates = {0};
    size_t matches = 0;
    for (uint64_t i = 0; i < 20000; i++) {
        put_random(&source, pieces, PK_COUNT(pieces), pk_hash_pair(i, 1));
        pcre2_code *regex;
        pk_error_free(pk_regex_compile(&regex, pk_buffer_text(&source), false));
        struct pk_prefixes prefixes = {0};
        pk_prefixes_add(&prefixes, pk_buffer_text(&source), 0);
        for (uint64_t j = 0; regex && j < 30; j++) {
            put_random(&subject, pieces, LITERAL_PIECES, pk_hash_pair(i, j + 2));
            if (!pk_regex_matches(&matcher, regex, "", pk_buffer_text(&subject), 0))
                continue;
            matches++;
            pk_prefixes_find(&prefixes, pk_buffer_text(&subject), &candidates);
            if (candidates.count != 1)
                fail_msg("%s matches %s", pk_buffer_string(&source), pk_buffer_string(&subject));
        }
        pk_prefixes_fini(&prefixes);
        pcre2_code_free(regex);
    }
    assert_true(matches > 10000);
    assert_ok(pk_matcher_fini(&matcher));
    pk_vector_fini(&candidates);
    pk_buffer_fini(&source);
    pk_buffer_fini(&subject);
}

TEST(thousands_of_regular_expressions_leave_few_candidates)
{
    struct pk_prefixes prefixes = {0};
    struct pk_buffer source = {0};
    for (uint32_t i = 0; i < 20000; i++) {
        source.size = 0;
        pk_put_format(&source, i % 2 ? "^_ZN3art%ufoo" : "art%ubar.*", i);
        pk_prefixes_add(&prefixes, pk_buffer_text(&source), i);
    }
    pk_pattern_ids candidates = {0};
    pk_prefixes_find(&prefixes, pk_text_of("_ZN3art77fooEart12barart12bar_ZN3art5foo"),
                     &candidates);
    assert_int_equal(candidates.count, 2);
    assert_memory_equal(candidates.items, ((uint32_t[]){12, 77}), 2 * sizeof(uint32_t));
    pk_vector_fini(&candidates);
    pk_buffer_fini(&source);
    pk_prefixes_fini(&prefixes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prefix_is_what_every_match_starts_with),
        cmocka_unit_test(a_regular_expression_that_matches_is_always_a_candidate),
        cmocka_unit_test(thousands_of_regular_expressions_leave_few_candidates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
