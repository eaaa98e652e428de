/* What the patterns of a search make of a name by itself, wherever it stands. */
#ifndef PK_PATTERN_VERDICTS_H
#define PK_PATTERN_VERDICTS_H

#include "pattern/tester.h"

/* The literals that stand for a name or its alias: as it is stored, or in one of its spellings. */
struct pk_name_literals {
    uint32_t count;
    pk_literal items[2 * (1 + PK_SPELLINGS)];
};

struct pk_name_verdict {
    struct pk_name_literals literals;
    uint32_t match_count;
    uint32_t *matches; /* the namespaces and the regular expressions for bare names that match it */
};

/* Gives SEARCH a verdict on every name, on all its threads. */
void pk_judge_names(struct pk_search *search);

struct pk_name_literals pk_find_literals(const struct pk_search *search, pk_name name);

static inline struct pk_name_literals pk_literals_of(const struct pk_search *search, pk_name name)
{
    return search->verdicts ? search->verdicts[name].literals : pk_find_literals(search, name);
}

/*
 * Adds the regular expressions for one of SUBJECTS that match either spelling to the hits. STARTS
 * may be NULL; they move on where longer paths are likely to follow.
 */
void pk_test_spellings(struct pk_tester *tester, const struct pk_text *spellings, unsigned subjects,
                       struct pk_starts *starts);

#endif
