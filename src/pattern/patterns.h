/* The patterns of --function or of --no-function, compiled, and what each has matched. */
#ifndef PK_PATTERN_PATTERNS_H
#define PK_PATTERN_PATTERNS_H

#include "base/log.h"
#include "pattern/literals.h"
#include "pattern/options.h"
#include "pattern/regex.h"

/* What a pattern is tested against. */
enum pk_subject {
    PK_SUBJECT_KEYS = 1,     /* functions and contexts, spelt whole */
    PK_SUBJECT_INLINEES = 2, /* their paths */
    PK_SUBJECT_TARGETS = 4,  /* their paths */
    PK_SUBJECT_NAMES = 8,    /* bare names at any depth, with --anywhere */
};

struct pk_pattern {
    const char *text; /* as typed */
    const char *file; /* that it was read from, or NULL */
    pcre2_code *regex;
    unsigned subjects;
    uint32_t first_alike; /* the literal that is credited with this one's matches */

    atomic_bool matched;
    /* What it kept or removed, other than inside another match. */
    _Atomic uint64_t functions, inlinees, targets, samples;
};

struct pk_pattern_set {
    const struct pk_filter_options *options;
    bool removes;
    bool is_given; /* an empty pattern file still keeps nothing */
    PK_VECTOR(struct pk_pattern) patterns;
    PK_VECTOR(struct pk_pattern *) regexes;
    unsigned subjects, regex_subjects; /* of all its patterns, and of its regular expressions */
    struct pk_literals literals;
    struct pk_arena texts;
    uint64_t samples_seen; /* the totals of the profiles that it has been applied to */
};

/* SET needs pk_pattern_set_fini even after a failure. */
PK_MUST_USE struct pk_error *pk_pattern_set_init(struct pk_pattern_set *set,
                                                 const struct pk_filter_options *options,
                                                 bool removes);
void pk_pattern_set_fini(struct pk_pattern_set *set);
void pk_pattern_set_report(const struct pk_pattern_set *set, struct pk_log *log);

#endif
