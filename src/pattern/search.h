/*
 * One search of a profile for the matches of a set of patterns. The kind of profile walks its own
 * records and tests each: a function, then the inlinees and call targets inside it.
 *
 *     struct pk_path function = pk_test_function(tester, name);
 *     if (!pk_credit_match(tester, PK_SUBJECT_KEYS, total)) {
 *         struct pk_path inlinee = pk_test_inlinee(tester, function, site, callee);
 *         if (pk_credit_match(tester, PK_SUBJECT_INLINEES, inlinee_total))
 *             ...
 *     }
 *
 * Whatever depends on a name alone is worked out once for each name (verdicts.h). Literal paths
 * are followed in their trie, so a path is spelt out only if a regular expression needs to see it.
 */
#ifndef PK_PATTERN_SEARCH_H
#define PK_PATTERN_SEARCH_H

#include "pattern/tester.h"

/*
 * How far a walk has come down the paths that the patterns can match. It is valid until a test that
 * starts further up. A walk may be at several nodes of the literals' trie at once, since a name has
 * several forms, a site may be "*", and a path may have started at any depth.
 */
struct pk_path {
    uint32_t first_node, end_node; /* among the tester's */
    size_t depth;                  /* 0 for a function */
    size_t lengths[PK_SPELLINGS];
};

/*
 * SEARCH must stay where it is, and NAMES as they are, until pk_search_fini. ALIASES is NULL, or
 * has for each name another one or PK_NONE. Literals match that too.
 */
void pk_search_init(struct pk_search *search, struct pk_pattern_set *set,
                    const struct pk_names *names, const pk_name *aliases, unsigned threads);
/* Returns the error of a regular expression that gave up, if one did. */
PK_MUST_USE struct pk_error *pk_search_fini(struct pk_search *search);

/* Each test notes the patterns that match a record. Several spellings may be tested in turn. */
struct pk_path pk_test_function(struct pk_tester *tester, pk_name name);
struct pk_path pk_test_context(struct pk_tester *tester, const struct pk_contexts *contexts,
                               pk_context context);

/* For the functions below, which spare most records these calls. */
struct pk_path pk_test_callee(struct pk_tester *tester, struct pk_path caller, pk_loc site,
                              pk_name name, enum pk_pattern_subject subject);
void pk_credit_hits(struct pk_tester *tester, enum pk_pattern_subject subject, uint64_t weight);

PK_INLINE bool pk_is_of_no_interest(const struct pk_tester *tester, pk_name name)
{
    return tester->search->is_of_no_interest && tester->search->is_of_no_interest[name];
}

PK_INLINE struct pk_path pk_test_inlinee(struct pk_tester *tester, struct pk_path caller,
                                         pk_loc site, pk_name name)
{
    if (pk_is_of_no_interest(tester, name))
        return (struct pk_path){.first_node = caller.end_node, .end_node = caller.end_node};
    return pk_test_callee(tester, caller, site, name, PK_SUBJECT_INLINEES);
}

PK_INLINE void pk_test_call_target(struct pk_tester *tester, struct pk_path caller, pk_loc site,
                                   pk_name name)
{
    if (!pk_is_of_no_interest(tester, name))
        pk_test_callee(tester, caller, site, name, PK_SUBJECT_TARGETS);
}

/* Ends the tests of a record that has WEIGHT. Returns whether any pattern matched it. */
PK_INLINE bool pk_credit_match(struct pk_tester *tester, enum pk_pattern_subject subject,
                               uint64_t weight)
{
    bool has_matched = tester->hits.count;
    if (has_matched)
        pk_credit_hits(tester, subject, weight);
    return has_matched;
}

/* Ends the tests of a record that cannot be a match itself. */
static inline void pk_forget_matches(struct pk_tester *tester)
{
    tester->hits.count = 0;
}

/* Whether the walk must leave the records that it tests as they are. */
static inline bool pk_only_looks(const struct pk_tester *tester)
{
    return tester->inside_match || tester->search->set->trial;
}

/* False if no pattern can match an inlinee or call target below PATH. */
static inline bool pk_may_match_below(const struct pk_pattern_set *set, struct pk_path path)
{
    return path.end_node > path.first_node || set->has_floating_paths ||
           set->subjects & PK_SUBJECT_NAMES || set->regex_subjects & PK_PATH_SUBJECTS;
}

/* Whether SET is about call targets at all. With --anywhere, only removing reaches them by name. */
static inline bool pk_tests_call_targets(const struct pk_pattern_set *set)
{
    return set->subjects & PK_SUBJECT_TARGETS ||
           (pk_removes(set) && set->subjects & PK_SUBJECT_NAMES);
}

#endif
