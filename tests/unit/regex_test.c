#include "unit.h"

#include "base/buffer.h"
#include "base/index.h"
#include "pattern/regex.h"

/* All that can look past a match, before it, or at the end of the subject. */
static const char *const PARTS[] = {
    "a",      "b",   " ",      ".",     "a*",     "b+",     ".*",      ".*?",
    "[^ ]*",  "a*+", "^",      "$",     "\\b",    "\\B",    "\\z",     "\\Z",
    "\\A",    "|",   "(?=ab)", "(?!a)", "(?<=a)", "(?<!b)", "(a|ab)",  "(?>a|ab)",
    "(?m:^)", "\\K", "(?m:$)", "\\R",   "a{2}",   "(?!.)",  "(?=.*b)", "(.)\\g{-1}"};

enum { TRIALS = 4000, SUBJECTS = 8, LONGEST = 16 };

static size_t draw(uint64_t *seed, size_t below)
{
    return (size_t)(pk_hash_pair(++*seed, 1) >> 8) % below;
}

static void check_growing_subject(const pcre2_code *regex, const char *source, uint64_t *seed)
{
    char letters[LONGEST];
    for (size_t i = 0; i < LONGEST; i++)
        letters[i] = "aaabbb  \n"[draw(seed, 9)];
    struct pk_matcher matcher = {0};
    for (size_t length = 0, start = 0; length <= LONGEST; length += 1 + draw(seed, 3)) {
        struct pk_text subject = {letters, length};
        if (pk_regex_resume(&matcher, regex, source, subject, &start) !=
            pk_regex_matches(&matcher, regex, source, subject, 0))
            fail_msg("/%s/ on '%.*s'", source, PK_TEXT_ARGS(subject));
    }
    assert_ok(pk_matcher_fini(&matcher));
}

TEST(a_resumed_search_finds_what_a_whole_one_finds)
{
    uint64_t seed = 0;
    size_t resumable = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct pk_buffer source = {0};
        for (size_t left = 1 + draw(&seed, 5); left; left--)
            pk_put_string(&source, PARTS[draw(&seed, PK_COUNT(PARTS))]);
        pcre2_code *regex;
        assert_ok(pk_regex_compile(&regex, pk_buffer_text(&source), false));
        if (pk_regex_make_resumable(regex, pk_buffer_text(&source))) {
            resumable++;
            for (int i = 0; i < SUBJECTS; i++)
                check_growing_subject(regex, pk_buffer_string(&source), &seed);
        }
        pcre2_code_free(regex);
        pk_buffer_fini(&source);
    }
    uint32_t has_jit;
    pcre2_config(PCRE2_CONFIG_JIT, &has_jit);
    assert_int_equal(resumable, has_jit ? TRIALS : 0);
}

TEST(a_search_that_depends_on_its_start_is_not_resumed)
{
    const char *sources[] = {"\\Ga", "a(*COMMIT)b", "a+(*SKIP)b"};
    for (size_t i = 0; i < PK_COUNT(sources); i++) {
        pcre2_code *regex;
        assert_ok(pk_regex_compile(&regex, pk_text_of(sources[i]), false));
        assert_false(pk_regex_make_resumable(regex, pk_text_of(sources[i])));
        pcre2_code_free(regex);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_resumed_search_finds_what_a_whole_one_finds),
        cmocka_unit_test(a_search_that_depends_on_its_start_is_not_resumed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
