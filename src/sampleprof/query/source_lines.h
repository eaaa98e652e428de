/* The counts of each line of each source function, summed over all copies of the function. */
#ifndef PK_SAMPLEPROF_QUERY_SOURCE_LINES_H
#define PK_SAMPLEPROF_QUERY_SOURCE_LINES_H

#include "base/sort.h"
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
PK_ORDER(pk_compare_source_lines, struct pk_source_line,
         PK_THEN(PK_RISING(key.function), PK_RISING(key.loc)));

#endif
