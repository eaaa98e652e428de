/* The state of a search (search.h), and of each of its threads. */
#ifndef PK_PATTERN_TESTER_H
#define PK_PATTERN_TESTER_H

#include "names/spelling.h"
#include "pattern/patterns.h"

/* With --demangle, regular expressions see a path with its return types and without them. */
enum { PK_WHOLE_SPELLING, PK_WITHOUT_RETURN_TYPES, PK_SPELLINGS };

/* One thread's part of a struct pk_matches. */
struct pk_credit {
    uint64_t functions, inlinees, targets, weight;
};

/* By spelling and by pattern: in a path and all below it, no match begins before this byte. */
struct pk_starts {
    size_t of[PK_SPELLINGS][PK_FEW_PATTERNS];
};

/* One thread's part of a search. */
struct pk_tester {
    const struct pk_search *search;
    /* Set by the walk. Patterns then learn that they match, but are credited with nothing. */
    bool inside_match;

    struct pk_matcher matcher;
    pk_pattern_ids candidates;
    struct pk_arena arena;                    /* for the verdicts */
    struct pk_buffer spellings[PK_SPELLINGS]; /* of the record being tested */
    PK_VECTOR(pk_literal_node) nodes;         /* of its path, after those of the records above it */
    PK_VECTOR(struct pk_starts) starts;       /* by depth, if any pattern resumes */
    struct pk_buffer qualified_name;
    pk_pattern_ids hits;      /* the patterns that it has matched so far; some may repeat */
    uint32_t account;         /* the pattern that was credited last */
    struct pk_credit credit;  /* that it has yet to get, which spares threads a shared counter */
    struct pk_match heaviest; /* only in a trial */
    PK_CACHE_LINE_GAP;
};

struct pk_search {
    struct pk_pattern_set *set;
    struct pk_speller spellers[PK_SPELLINGS]; /* share a cache, which a trial only borrows */
    int spelling_count;
    const pk_name *aliases;
    struct pk_tester *testers; /* one for each thread */
    unsigned threads;

    struct pk_name_verdict *verdicts; /* by name; NULL if only functions are tested */
    bool *is_of_no_interest; /* by name: no pattern matches it, or a path through it; or NULL */
};

#endif
