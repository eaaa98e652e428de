/* Patterns as the user gave them. */
#ifndef PK_PATTERN_OPTIONS_H
#define PK_PATTERN_OPTIONS_H

#include "base/vector.h"

enum pk_dialect {
    PK_PROFKIT_PATTERNS,
    PK_LLVM_MERGE_PATTERNS, /* a regular expression for a name, or a context without brackets */
    PK_LLVM_SHOW_PATTERNS,  /* exactly one such name or context */
};

/* The patterns of one purpose, by the way that they were given. */
struct pk_pattern_lists {
    pk_strings patterns;
    pk_strings regexes; /* without their quotes */
    pk_strings files;   /* with one pattern a line */
    pk_strings namespaces;
};

static inline bool pk_has_patterns(const struct pk_pattern_lists *lists)
{
    return lists->patterns.count || lists->regexes.count || lists->files.count ||
           lists->namespaces.count;
}

/* What becomes of a match, in the order in which that happens. */
enum pk_purpose { PK_KEEPING, PK_REMOVING, PK_OUTLINING, PK_PURPOSES };

struct pk_filter_options {
    struct pk_pattern_lists lists[PK_PURPOSES];
    const char *keep_option; /* for messages, if it is not "--function" */
    bool anywhere, leaf, demangle, require_match;
    bool by_source_function; /* a bare name stands for all the copies of its function */
    bool may_keep_nothing;   /* waives require_match if no pattern that keeps has matched */
    enum pk_dialect dialect;
};

#endif
