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

bool pk_regex_matches(struct pk_matcher *matcher, const pcre2_code *regex, const char *pattern,
                      struct pk_text subject)
{
    if (matcher->error)
        return false;
    if (!matcher->data && !(matcher->data = pcre2_match_data_create(1, NULL)))
        pk_out_of_memory();
    int result = pcre2_match(regex, (PCRE2_SPTR)subject.start, subject.length, 0, 0, matcher->data,
                             matcher->context);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT && !matcher->stack) {
        enlarge_stack(matcher);
        return pk_regex_matches(matcher, regex, pattern, subject);
    }
    if (result < PCRE2_ERROR_NOMATCH) {
        PCRE2_UCHAR message[MESSAGE_BYTES];
        pcre2_get_error_message(result, message, sizeof message);
        matcher->error = pk_fail("the regular expression %s gave up (%s) on '%.*s'", pattern,
                                 (const char *)message, PK_TEXT_ARGS(subject));
    }
    return result >= 0;
}

struct pk_error *pk_matcher_fini(struct pk_matcher *matcher)
{
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
    return matcher->error;
}
