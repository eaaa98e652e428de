/* What the searches of a sample profile for patterns have in common. */
#ifndef PK_SAMPLEPROF_TRANSFORM_SEARCHING_H
#define PK_SAMPLEPROF_TRANSFORM_SEARCHING_H

#include "pattern/search.h"
#include "sampleprof/model/profile.h"

/* SEARCH and COMMIT get CONTEXT. */
static inline struct pk_filterable
pk_filterable_of(const struct pk_profile *profile,
                 struct pk_error *(*search)(void *, struct pk_pattern_set *),
                 void (*commit)(void *), void *context)
{
    return (struct pk_filterable){.profile = context,
                                  .names = &profile->names,
                                  .has_contexts = profile->flags & PK_CONTEXTS,
                                  .weight = pk_profile_total(profile),
                                  .measure = "the total",
                                  .search = search,
                                  .commit = commit};
}

static inline struct pk_path pk_test_key(struct pk_tester *tester, const struct pk_profile *profile,
                                         const struct pk_function *function)
{
    return profile->flags & PK_CONTEXTS
               ? pk_test_context(tester, &profile->contexts, function->context)
               : pk_test_function(tester, function->name);
}

#endif
