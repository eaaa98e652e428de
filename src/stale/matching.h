/*
 * How a profile corresponds to the outline of a newer build. The unit is the *subject*: all that
 * the profile holds of one function under one checksum, at the top level, inlined or in any
 * context. Each copy shows only the calls that were sampled there, so they are matched as one.
 */
#ifndef PK_STALE_MATCHING_H
#define PK_STALE_MATCHING_H

#include "sampleprof/model/profile.h"
#include "stale/outline.h"

/* The destination of a line or site that has no place in the new build. */
#define PK_DROPPED_LINE UINT32_MAX
#define PK_DROPPED_LOC UINT64_MAX

struct pk_subject_line {
    uint32_t from, to;
    uint64_t samples; /* with those of the inlinees there */
    bool has_site;
    bool certain; /* the calls on either side of it moved alike */
};

enum pk_site_verdict {
    PK_SITE_MATCHED,
    PK_SITE_UNCHECKED, /* the binary can neither confirm nor deny it */
    PK_SITE_RECOVERED, /* mismatched, and found again */
    PK_SITE_LOST,      /* mismatched for good */
};

struct pk_site_callee {
    pk_loc loc;
    pk_name name; /* the profile's */
    bool inlined;
};

/* A location that has a call target, an inlinee or a callee's context. */
struct pk_site {
    pk_loc from, to;
    const struct pk_site_callee *callees; /* distinct */
    uint32_t callee_count;
    enum pk_site_verdict verdict;
};

enum pk_subject_verdict {
    PK_SUBJECT_FOUND,
    PK_SUBJECT_MISSING,
    PK_SUBJECT_UNCHECKED, /* the binary has its symbol and no more */
    PK_SUBJECT_RENEWED,   /* its checksum differs, and matching has made up for that */
    PK_SUBJECT_OUTDATED,  /* its checksum differs, and too little matched: nothing is moved */
};

struct pk_subject {
    uint64_t checksum;
    pk_name name;
    uint32_t next; /* the next subject of that name, or PK_NONE */
    enum pk_subject_verdict verdict;

    PK_VECTOR(const struct pk_body *) bodies; /* only while the subjects are gathered */
    PK_VECTOR(struct pk_site_callee) callees;
    PK_VECTOR(struct pk_subject_line) lines; /* by from */
    PK_VECTOR(struct pk_site) sites;         /* by from */
};

/* What has become of one of the profile's names. */
struct pk_name_match {
    uint32_t subject; /* the first, or PK_NONE for a name that is only called */
    pk_name function; /* in the outline, or PK_NONE */
    bool renamed;
};

struct pk_matching {
    const struct pk_profile *profile;
    const struct pk_outline *outline;
    struct pk_name_match *name_matches; /* by the profile's name */
    uint64_t *context_checksums;        /* by context; 0 for one without a record */
    PK_VECTOR(struct pk_subject) subjects;
};

/* PROFILE is settled and OUTLINE sealed. Both must outlive MATCHING. */
void pk_matching_compute(struct pk_matching *matching, struct pk_profile *profile,
                         const struct pk_outline *outline);
void pk_matching_fini(struct pk_matching *matching);

/* A checksum of 0 says nothing, and stands for that of the function's hottest record. */
struct pk_subject *pk_subject_of(const struct pk_matching *matching, pk_name name,
                                 uint64_t checksum);
/* The subject whose call leads to FRAME, which has a parent. */
struct pk_subject *pk_caller_of(const struct pk_matching *matching, const struct pk_frame *frame);

/* NULL if absent. */
struct pk_subject_line *pk_subject_line(const struct pk_subject *subject, uint32_t line);
const struct pk_site *pk_subject_site(const struct pk_matching *matching,
                                      const struct pk_subject *subject, pk_loc loc);
/* Where LOC belongs in the new build, or PK_DROPPED_LOC. */
pk_loc pk_subject_move(const struct pk_matching *matching, const struct pk_subject *subject,
                       pk_loc loc);

/*
 * How many of SUBJECT's lines are its own. Code that has no line is filed under minus the number of
 * its function's first line, which in a long file wraps around to far past the function's end.
 */
size_t pk_count_own_lines(const struct pk_subject *subject);
/* By how many lines FUNCTION ends later than SUBJECT. */
int32_t pk_growth(const struct pk_subject *subject, const struct pk_outlined *function);

/* NULL unless the binary describes the function that the profile calls NAME. */
static inline const struct pk_outlined *pk_counterpart(const struct pk_matching *matching,
                                                       pk_name name)
{
    pk_name function = matching->name_matches[name].function;
    const struct pk_outlined *functions = matching->outline->functions.items;
    return function != PK_NONE && functions[function].described ? &functions[function] : NULL;
}

/* The passes of pk_matching_compute, in order. */
void pk_gather_subjects(struct pk_matching *matching);
void pk_find_renames(struct pk_matching *matching);
void pk_match_subject(const struct pk_matching *matching, struct pk_subject *subject);

#endif
