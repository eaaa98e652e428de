#include "pattern/regex.h"

#include "base/memory.h"

enum { MESSAGE_BYTES = 160, FIRST_STACK = 32 << 10, LARGEST_STACK = 16 << 20 };

struct pk_error *pk_regex_compile(pcre2_code **regex, struct pk_text source, bool verbatim)
{
    int code;
    PCRE2_SIZE offset;
    *regex = pcre2_compile((PCRE2_SPTR)source.start, source.length, verbatim ? PCRE2_LITERAL : 0,
                           &code, &offset, NULL);
    if (!*regex) {
        PCRE2_UCHAR message[MESSAGE_BYTES];
        pcre2_get_error_message(code, message, sizeof message);
        return pk_usage_error("bad regular expression \"%.*s\": %s, at offset %zu",
                              PK_TEXT_ARGS(source), (const char *)message, (size_t)offset);
    }
    pcre2_jit_compile(*regex, PCRE2_JIT_COMPLETE); /* without a JIT, matching is only slower */
    return NULL;
}

static void enlarge_stack(struct pk_matcher *matcher)
{
    matcher->context = pcre2_match_context_create(NULL);
    matcher->stack = pcre2_jit_stack_create(FIRST_STACK, LARGEST_STACK, NULL);
    if (!matcher->context || !matcher->stack)
        pk_out_of_memory();
    pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
}

struct test {
    const pcre2_code *regex;
    const char *pattern;
    struct pk_text subject;
};

/* A match, a partial one, or PCRE2_ERROR_NOMATCH. */
static int run(struct pk_matcher *matcher, const struct test *test, size_t start, uint32_t options)
{
    if (matcher->error)
        return PCRE2_ERROR_NOMATCH;
    if (!matcher->data && !(matcher->data = pcre2_match_data_create(1, NULL)))
        pk_out_of_memory();
    int result = pcre2_match(test->regex, (PCRE2_SPTR)test->subject.start, test->subject.length,
                             start, options, matcher->data, matcher->context);
    if (result >= PCRE2_ERROR_PARTIAL)
        return result;
    if (result == PCRE2_ERROR_JIT_STACKLIMIT && !matcher->stack) {
        enlarge_stack(matcher);
        return run(matcher, test, start, options);
    }
    PCRE2_UCHAR message[MESSAGE_BYTES];
    pcre2_get_error_message(result, message, sizeof message);
    matcher->error = pk_fail("the regular expression %s gave up (%s) on '%.*s'", test->pattern,
                             (const char *)message, PK_TEXT_ARGS(test->subject));
    return PCRE2_ERROR_NOMATCH;
}

bool pk_regex_matches(struct pk_matcher *matcher, const pcre2_code *regex, const char *pattern,
                      struct pk_text subject, size_t start)
{
    return run(matcher, &(struct test){regex, pattern, subject}, start, 0) >= 0;
}

/* A verb, or an anchor to where the search starts, ties an attempt to those before it. */
bool pk_regex_make_resumable(pcre2_code *regex, struct pk_text source)
{
    return !pk_text_find(source, "(*") && !pk_text_find(source, "\\G") &&
           pcre2_jit_compile(regex, PCRE2_JIT_PARTIAL_HARD) == 0;
}

/*
 * A hard partial search stops at the first attempt that reaches the end of the subject. The
 * attempts before that one have failed on what they saw, and would fail in the same way on a longer
 * subject. Only "^" looks at the end without reaching it, after a final newline.
 */
bool pk_regex_resume(struct pk_matcher *matcher, const pcre2_code *regex, const char *pattern,
                     struct pk_text subject, size_t *start)
{
    struct test test = {regex, pattern, subject};
    if (!pk_text_ends_with(subject, "\n")) {
        int result = run(matcher, &test, *start, PCRE2_PARTIAL_HARD);
        if (result >= 0)
            return true;
        *start =
            result == PCRE2_ERROR_PARTIAL ? pcre2_get_startchar(matcher->data) : subject.length;
    }
    return run(matcher, &test, *start, 0) >= 0;
}

struct pk_error *pk_matcher_fini(struct pk_matcher *matcher)
{
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
    return matcher->error;
}
