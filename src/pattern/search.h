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
 * Whatever depends on a name alone is worked out once for each name. Literal paths are followed in
 * their trie, so a path is spelt out only if a regular expression needs to see it.
 */
#ifndef PK_PATTERN_SEARCH_H
#define PK_PATTERN_SEARCH_H

#include "names/spelling.h"
#include "pattern/patterns.h"

/* One thread's part of a search. */
struct pk_tester {
    const struct pk_search *search;
    /* Set by the walk. Patterns then learn that they match, but are credited with nothing. */
    bool inside_match;
    bool only_literals; /* set by the walk, to test an alias that regular expressions do not see */

    struct pk_matcher matcher;
    pk_pattern_ids candidates;
    struct pk_arena arena;    /* for the verdicts */
    struct pk_buffer path;    /* the spelling of the record being tested */
    pk_pattern_ids hits;      /* the patterns that it has matched so far; some may repeat */
    struct pk_match heaviest; /* only in a trial */
    PK_CACHE_LINE_GAP;
};

struct pk_search {
    struct pk_pattern_set *set;
    struct pk_speller speller; /* borrowed in a trial that demangles */
    struct pk_tester *testers; /* one for each thread */
    unsigned threads;

    struct pk_name_verdict *verdicts; /* by name; NULL if only functions are tested */
};

/*
 * With --demangle, literals may spell one name in both its forms. So a walk follows two ways
 * through their trie: one prefers the demangled form of each name, and the other the stored form.
 */
enum pk_name_form { PK_STORED_FORM, PK_DEMANGLED_FORM, PK_NAME_FORMS };

/* How far a walk has come down the paths that the patterns can match. */
struct pk_path {
    pk_literal_node nodes[PK_NAME_FORMS]; /* PK_NONE if no literal starts with this path */
    size_t length;                        /* of its spelling */
};

static inline bool pk_path_starts_literal(struct pk_path path)
{
    return path.nodes[PK_STORED_FORM] != PK_NONE || path.nodes[PK_DEMANGLED_FORM] != PK_NONE;
}

/* SEARCH must stay where it is, and NAMES as they are, until pk_search_fini. */
void pk_search_init(struct pk_search *search, struct pk_pattern_set *set,
                    const struct pk_names *names, unsigned threads);
/* Returns the error of a regular expression that gave up, if one did. */
PK_MUST_USE struct pk_error *pk_search_fini(struct pk_search *search);

/* Each test notes the patterns that match a record. Several spellings may be tested in turn. */
struct pk_path pk_test_function(struct pk_tester *tester, pk_name name);
struct pk_path pk_test_context(struct pk_tester *tester, const struct pk_contexts *contexts,
                               pk_context context);
struct pk_path pk_test_inlinee(struct pk_tester *tester, struct pk_path caller, pk_loc site,
                               pk_name name);
void pk_test_call_target(struct pk_tester *tester, struct pk_path caller, pk_loc site,
                         pk_name name);

/* Ends the tests of a record that has WEIGHT. Returns whether any pattern matched it. */
bool pk_credit_match(struct pk_tester *tester, enum pk_pattern_subject subject, uint64_t weight);

/* Whether the walk must leave the records that it tests as they are. */
static inline bool pk_only_looks(const struct pk_tester *tester)
{
    return tester->inside_match || tester->search->set->trial;
}

/* False if no pattern can match an inlinee or call target below PATH. */
static inline bool pk_may_match_below(const struct pk_pattern_set *set, struct pk_path path)
{
    return pk_path_starts_literal(path) || set->subjects & PK_SUBJECT_NAMES ||
           set->regex_subjects & (PK_SUBJECT_INLINEES | PK_SUBJECT_TARGETS);
}

/* Whether SET is about call targets at all. With --anywhere, only removing reaches them by name. */
static inline bool pk_tests_call_targets(const struct pk_pattern_set *set)
{
    return set->subjects & PK_SUBJECT_TARGETS || (set->removes && set->subjects & PK_SUBJECT_NAMES);
}

#endif
