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

/* Searches SUBJECT for a match that begins at START or later. PATTERN is for the error. */
bool pk_regex_matches(struct pk_matcher *matcher, const pcre2_code *regex, const char *pattern,
                      struct pk_text subject, size_t start);

/* Whether pk_regex_resume may be used on REGEX, which was compiled from SOURCE. */
bool pk_regex_make_resumable(pcre2_code *regex, struct pk_text source);
/*
 * As pk_regex_matches, for a subject that will be extended. Moves *START past the places where no
 * match can begin, in this subject or in any longer one.
 */
bool pk_regex_resume(struct pk_matcher *matcher, const pcre2_code *regex, const char *pattern,
                     struct pk_text subject, size_t *start);

/* Returns the matcher's error. */
PK_MUST_USE struct pk_error *pk_matcher_fini(struct pk_matcher *matcher);

#endif
