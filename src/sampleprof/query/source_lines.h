/* The counts of each line of each source function, summed over all copies of the function. */
#ifndef PK_SAMPLEPROF_QUERY_SOURCE_LINES_H
#define PK_SAMPLEPROF_QUERY_SOURCE_LINES_H

#include "base/table.h"
#include "sampleprof/model/profile.h"

struct pk_source_line {
    struct {
        pk_loc loc;
        uint64_t function; /* a pk_name */
    } key;
    uint64_t count;
    uint64_t inlined; /* the line counts of what is inlined here */
};

typedef PK_VECTOR(struct pk_source_line) pk_source_lines;

/* The lines that have either count, in no particular order. */
pk_source_lines pk_source_lines_of(const struct pk_profile *profile);

/* The order of the source: by function, and then by location. */
static inline int pk_compare_source_lines(const void *left, const void *right)
{
    const struct pk_source_line *a = left, *b = right;
    return a->key.function != b->key.function ? PK_COMPARE(a->key.function, b->key.function)
                                              : PK_COMPARE(a->key.loc, b->key.loc);
}

#endif
