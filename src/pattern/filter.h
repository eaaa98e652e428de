/*
 * A filter is the patterns of --function, which keep parts of a profile; those of --no-function,
 * which then remove parts; and those of --outline. profkit-patterns(7) defines the language.
 *
 * A pattern is a literal, a regular expression or a namespace (patterns.h). All literals of an
 * option share one trie, so that 100,000 cost little more than one (literals.h). This folder knows
 * no kind of profile: each kind walks its own records and asks which patterns match them
 * (search.h). A pattern that matches nothing is told what would have matched (hints.h).
 */
#ifndef PK_PATTERN_FILTER_H
#define PK_PATTERN_FILTER_H

#include "base/log.h"
#include "pattern/options.h"

struct pk_filter;
struct pk_filterable;

/* Sets *FILTER to NULL if there are no patterns. OPTIONS must outlive the filter. */
PK_MUST_USE struct pk_error *pk_filter_new(struct pk_filter **filter,
                                           const struct pk_filter_options *options);
void pk_filter_free(struct pk_filter *filter);

/* Whether there are patterns for PURPOSE. FILTER may be NULL. */
bool pk_filter_has(const struct pk_filter *filter, enum pk_purpose purpose);

/* Applies the patterns that keep, then those that remove. A filter may serve several profiles. */
PK_MUST_USE struct pk_error *pk_filter_apply(struct pk_filter *filter,
                                             const struct pk_filterable *subject);

/* Afterwards applies those that outline, for which SUBJECT has another search. */
PK_MUST_USE struct pk_error *pk_filter_outline(struct pk_filter *filter,
                                               const struct pk_filterable *subject);

/*
 * Warns of the patterns that have matched nothing, and fails for them if a match is required. With
 * --verbose, tells what each pattern did. Call this before any output is written.
 */
PK_MUST_USE struct pk_error *pk_filter_report(const struct pk_filter *filter, struct pk_log *log);

#endif
