/* The patterns of --function or of --no-function, compiled, and what each has matched. */
#ifndef PK_PATTERN_PATTERNS_H
#define PK_PATTERN_PATTERNS_H

#include "names/spelling.h"
#include "pattern/literals.h"
#include "pattern/options.h"
#include "pattern/prefixes.h"
#include "pattern/regex.h"

/* What a pattern is tested against. */
enum pk_pattern_subject {
    PK_SUBJECT_KEYS = 1,     /* functions and contexts, spelt whole */
    PK_SUBJECT_INLINEES = 2, /* their paths */
    PK_SUBJECT_TARGETS = 4,  /* their paths */
    PK_SUBJECT_NAMES = 8,    /* bare names at any depth, with --anywhere */
    PK_SUBJECT_LEAVES = 16,  /* the bare names of functions and of last frames, with --leaf */

    PK_BARE_SUBJECTS = PK_SUBJECT_NAMES | PK_SUBJECT_LEAVES,
};

/* What a pattern has kept or removed, other than inside another match. */
struct pk_matches {
    _Atomic uint64_t functions, inlinees, targets;
    _Atomic uint64_t weight; /* of the functions and inlinees, in the measure of their profile */
};

struct pk_pattern {
    const char *text;      /* as typed */
    const char *file;      /* that it was read from, or NULL */
    struct pk_text source; /* without the quotes of a regular expression */
    pcre2_code *regex;
    unsigned subjects;
    uint32_t first_alike; /* the literal that is credited with this one's matches */

    atomic_bool matched;
    struct pk_matches matches;
    char *hint; /* what would have matched instead; NULL if that is not known */
};

struct pk_pattern_set {
    const struct pk_filter_options *options;
    bool removes;
    bool is_given; /* an empty pattern file still keeps nothing */
    PK_VECTOR(struct pk_pattern) patterns;
    struct pk_prefixes regexes;
    unsigned subjects, regex_subjects; /* of all its patterns, and of its regular expressions */
    struct pk_literals literals;
    struct pk_arena texts;

    /* A trial only finds out what the patterns would match, and leaves the profile as it is. */
    struct pk_trial *trial; /* NULL unless this is one */
};

struct pk_match {
    struct pk_buffer spelling;
    uint64_t weight;
};

struct pk_trial {
    const struct pk_speller *demangler; /* shared, so that many trials demangle each name once */
    struct pk_match heaviest;           /* of the matches of a regular expression for paths */
};

/* SET needs pk_pattern_set_fini even after a failure. */
PK_MUST_USE struct pk_error *pk_pattern_set_init(struct pk_pattern_set *set,
                                                 const struct pk_filter_options *options,
                                                 bool removes);
void pk_pattern_set_fini(struct pk_pattern_set *set);

static inline bool pk_pattern_has_matched(const struct pk_pattern_set *set,
                                          const struct pk_pattern *pattern)
{
    return pattern->matched || set->patterns.items[pattern->first_alike].matched;
}

/* Whether PATTERN is a regular expression on names, and HASHES, the count of MD5s, is not 0. */
bool pk_pattern_is_blind(const struct pk_pattern *pattern, uint64_t hashes);

/* "--function" or "--no-function". */
static inline const char *pk_pattern_set_option(const struct pk_pattern_set *set)
{
    if (set->options->keep_option)
        return set->options->keep_option;
    return set->removes ? "--no-function" : "--function";
}

/* A profile of any kind, as patterns see it. */
struct pk_filterable {
    void *profile;
    const struct pk_names *names;
    bool has_contexts;
    uint64_t weight;     /* of the whole profile */
    const char *measure; /* what that weight is, after "25% of": "the total" */

    /*
     * Tests every record against SET, and changes nothing in a trial. The functions that must go
     * are only noted, so that they can still explain a miss. COMMIT, which is optional, removes
     * them.
     */
    struct pk_error *(*search)(void *profile, struct pk_pattern_set *set);
    void (*commit)(void *profile);
};

#endif
