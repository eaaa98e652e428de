/* Patterns as the user gave them. */
#ifndef PK_PATTERN_OPTIONS_H
#define PK_PATTERN_OPTIONS_H

#include "base/vector.h"

enum pk_dialect {
    PK_PROFKIT_PATTERNS,
    PK_LLVM_MERGE_PATTERNS, /* a regular expression for a name, or a context without brackets */
    PK_LLVM_SHOW_PATTERNS,  /* exactly one such name or context */
};

struct pk_filter_options {
    pk_strings keep, remove;
    pk_strings keep_files, remove_files; /* with one pattern a line */
    bool anywhere, demangle;
    enum pk_dialect dialect;
};

#endif
