/* The patterns of one purpose, such as those of --function, compiled, and what each has matched. */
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

    PK_PATH_SUBJECTS = PK_SUBJECT_INLINEES | PK_SUBJECT_TARGETS,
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
    bool is_namespace;
    bool resumes; /* on a path, from where it had come on the path above */
    unsigned subjects;
    uint32_t first_alike; /* the literal that is credited with this one's matches */
    uint32_t account;     /* the pattern that has its matches: itself, or the first of its file */

    atomic_bool matched;
    struct pk_matches matches;
    char *hint; /* what would have matched instead; NULL if that is not known */
};

enum { PK_FEW_PATTERNS = 8 };

struct pk_pattern_set {
    const struct pk_filter_options *options;
    enum pk_purpose purpose;
    bool is_given; /* an empty pattern file still keeps nothing */
    PK_VECTOR(struct pk_pattern) patterns;
    struct pk_prefixes regexes;
    pk_pattern_ids namespaces;
    size_t longest_namespace;
    bool has_resuming; /* regular expressions; it then has at most PK_FEW_PATTERNS */
    unsigned subjects, regex_subjects; /* of all its patterns, and of its regular expressions */
    struct pk_literals literals;
    bool has_floating_paths; /* literal ones that may start at any depth */
    struct pk_arena texts;

    /* A trial only finds out what the patterns would match, and leaves the profile as it is. */
    struct pk_trial *trial; /* NULL unless this is one */
};

struct pk_match {
    struct pk_buffer spelling;
    uint64_t weight;
};

static inline struct pk_speller pk_pattern_demangler(const struct pk_names *names)
{
    return pk_speller_of(names, PK_DEMANGLED | PK_FOR_PATTERNS);
}

struct pk_trial {
    const struct pk_speller *demangler; /* shared, so that many trials demangle each name once */
    struct pk_match heaviest;           /* of the matches of a regular expression for paths */
};

/* SET needs pk_pattern_set_fini even after a failure. */
PK_MUST_USE struct pk_error *pk_pattern_set_init(struct pk_pattern_set *set,
                                                 const struct pk_filter_options *options,
                                                 enum pk_purpose purpose);
void pk_pattern_set_fini(struct pk_pattern_set *set);

static inline bool pk_pattern_has_matched(const struct pk_pattern_set *set,
                                          const struct pk_pattern *pattern)
{
    return pattern->matched || set->patterns.items[pattern->first_alike].matched;
}

/* Whether PATTERN needs to see how names are spelt, and HASHES, the count of MD5s, is not 0. */
bool pk_pattern_is_blind(const struct pk_pattern *pattern, uint64_t hashes);

static inline bool pk_removes(const struct pk_pattern_set *set)
{
    return set->purpose == PK_REMOVING;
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
