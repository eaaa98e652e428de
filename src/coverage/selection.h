/* The part of a build that the user asks for: functions by patterns, and files by their paths. */
#ifndef PK_COVERAGE_SELECTION_H
#define PK_COVERAGE_SELECTION_H

#include "coverage/build.h"
#include "pattern/filter.h"

/* Keeps the functions that the patterns choose, as they would in a profile. */
PK_MUST_USE struct pk_error *pk_cov_build_filter(struct pk_cov_build *build,
                                                 struct pk_filter *filter, unsigned threads);

/* Sets *IS_IGNORED, which is by path and needs freeing even after a failure. */
PK_MUST_USE struct pk_error *pk_cov_find_ignored(bool **is_ignored, const struct pk_names *paths,
                                                 const pk_strings *regexes);

/* Whether FUNCTION has source files, and all of them are left out. */
static inline bool pk_cov_is_ignored(const struct pk_cov_function *function, const bool *is_ignored)
{
    for (size_t id = 0; id < function->mapping.part_count; id++)
        if (!is_ignored[function->mapping.parts[id].path])
            return false;
    return function->mapping.part_count;
}

#endif
