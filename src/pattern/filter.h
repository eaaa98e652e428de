/* Keeping and removing parts of a profile by pattern. profkit-patterns(7) defines the language. */
#ifndef PK_PATTERN_FILTER_H
#define PK_PATTERN_FILTER_H

#include "base/log.h"
#include "sampleprof/model/profile.h"

enum pk_dialect {
    PK_PROFKIT_PATTERNS,
    PK_LLVM_MERGE_PATTERNS, /* a POSIX regular expression, for top-level keys without brackets */
    PK_LLVM_SHOW_PATTERNS,  /* an exact top-level key */
};

struct pk_filter_options {
    pk_strings keep, remove;
    pk_strings keep_files, remove_files;
    bool anywhere, demangle;
    enum pk_dialect dialect;
};

struct pk_filter;

/* Sets *FILTER to NULL if there are no patterns. OPTIONS must outlive it. */
PK_MUST_USE struct pk_error *pk_filter_new(struct pk_filter **filter,
                                           const struct pk_filter_options *options);
void pk_filter_free(struct pk_filter *filter);

/* PROFILE is settled, and stays so. A filter may be applied to several profiles. */
PK_MUST_USE struct pk_error *pk_filter_apply(struct pk_filter *filter, struct pk_profile *profile,
                                             struct pk_log *log);

/* Whether a function's key alone can show that the filter will not keep it. */
bool pk_filter_can_skip(const struct pk_filter *filter);
/* False only if FUNCTION will not be kept, whatever it is merged with. Any thread may ask. */
bool pk_filter_may_keep(const struct pk_filter *filter, const struct pk_profile *profile,
                        pk_context function);

/* For data that is not a profile: whether a function is kept that any of SPELLINGS may match. */
PK_MUST_USE struct pk_error *pk_filter_test_name(struct pk_filter *filter,
                                                 const struct pk_text *spellings, size_t count,
                                                 bool *kept);

/* Warns of the patterns that have matched nothing so far; with --verbose, tells what each did. */
void pk_filter_report(const struct pk_filter *filter, struct pk_log *log);

#endif
