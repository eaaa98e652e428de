/*
 * A filter is the patterns of --function, which keep parts of a profile, and those of
 * --no-function, which then remove parts. profkit-patterns(7) defines the language.
 *
 * A pattern is a literal or a regular expression (patterns.h). All literals of an option share one
 * trie, so that 100,000 cost little more than one (literals.h). This folder knows no kind of
 * profile: each kind walks its own records and asks which patterns match them (search.h).
 */
#ifndef PK_PATTERN_FILTER_H
#define PK_PATTERN_FILTER_H

#include "base/log.h"
#include "names/contexts.h"
#include "pattern/options.h"

struct pk_filter;
struct pk_pattern_set;

/* Sets *FILTER to NULL if there are no patterns. OPTIONS must outlive the filter. */
PK_MUST_USE struct pk_error *pk_filter_new(struct pk_filter **filter,
                                           const struct pk_filter_options *options);
void pk_filter_free(struct pk_filter *filter);

/* Whether there are patterns that keep, and not just ones that remove. */
bool pk_filter_selects(const struct pk_filter *filter);

/*
 * Filters a profile that has NAMES and SAMPLES, by calling APPLY for the patterns that keep and
 * then for those that remove. One filter may be applied to several profiles.
 */
typedef struct pk_error *pk_apply_patterns_fn(void *profile, struct pk_pattern_set *set);
PK_MUST_USE struct pk_error *pk_filter_apply(struct pk_filter *filter, const struct pk_names *names,
                                             uint64_t samples, pk_apply_patterns_fn *apply,
                                             void *profile, struct pk_log *log);

/* Whether a function's name or context alone can show that the filter will not keep it. */
bool pk_filter_can_skip(const struct pk_filter *filter);
/*
 * False only if FUNCTION will not be kept, whatever it is merged with. It counts as a plain
 * function unless IS_CONTEXT. Any thread may ask.
 */
bool pk_filter_may_keep(const struct pk_filter *filter, const struct pk_names *names,
                        const struct pk_contexts *contexts, pk_context function, bool is_context);

/* Warns of the patterns that have matched nothing so far; with --verbose, tells what each did. */
void pk_filter_report(const struct pk_filter *filter, struct pk_log *log);

#endif
