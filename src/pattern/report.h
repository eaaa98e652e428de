/* Tells what patterns have matched, and warns of those that have matched nothing. */
#ifndef PK_PATTERN_REPORT_H
#define PK_PATTERN_REPORT_H

#include "base/log.h"
#include "pattern/patterns.h"

/* What the weights of matches are shares of. */
struct pk_whole_weight {
    uint64_t weight;
    const char *measure;
};

/* The profiles that patterns have been applied to. */
struct pk_searched {
    struct pk_whole_weight whole;
    uint64_t hashes; /* the most names that one of them had only as MD5 */
};

/* Returns how many patterns have matched nothing, or could not see every name. */
size_t pk_pattern_set_report(const struct pk_pattern_set *set, const struct pk_searched *searched,
                             bool must_match, struct pk_log *log);

/* "2 functions and 1 inlinee: 25.0% of the total". */
void pk_put_matches(struct pk_buffer *out, const struct pk_matches *matches,
                    struct pk_whole_weight whole);
/* "--function='foo'", quoted for a shell. */
void pk_put_pattern_option(struct pk_buffer *out, const struct pk_pattern_set *set,
                           const struct pk_pattern *pattern);
/* Whether an option gives namespaces for the purpose of SET. */
bool pk_takes_namespaces(const struct pk_pattern_set *set);

#endif
