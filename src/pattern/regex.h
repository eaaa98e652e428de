/* PCRE2, with errors of our kind. */
#ifndef PK_PATTERN_REGEX_H
#define PK_PATTERN_REGEX_H

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/error.h"
#include "base/text.h"

/* With VERBATIM, no character of SOURCE is special. */
PK_MUST_USE struct pk_error *pk_regex_compile(pcre2_code **regex, struct pk_text source,
                                              bool verbatim);

/* One thread's working memory. Starts zeroed. */
struct pk_matcher {
    pcre2_match_data *data;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    struct pk_error *error; /* of the first match that gave up; none succeeds after it */
};

/* Searches SUBJECT, unanchored. PATTERN is for the error. */
bool pk_regex_matches(struct pk_matcher *matcher, const pcre2_code *regex, const char *pattern,
                      struct pk_text subject);
/* Returns the matcher's error. */
PK_MUST_USE struct pk_error *pk_matcher_fini(struct pk_matcher *matcher);

#endif
