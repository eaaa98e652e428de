/* The source files that --ignore-filename-regex leaves out. */
#ifndef PK_COVERAGE_IGNORED_H
#define PK_COVERAGE_IGNORED_H

#include "coverage/build.h"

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
