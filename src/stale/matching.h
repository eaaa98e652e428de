/*
 * Matches a profile to a newer build of its program.
 *
 * A profile locates a count by its line's offset in a function, so an edit makes the offsets after
 * it stale. Calls show how far they have moved, because a callee's name survives the edit. LLVM
 * calls them anchors. Here two lines were inserted after the call to open:
 *
 *     profile               new build         result
 *     1: calls open         1: calls open     an anchor, with a shift of 0
 *     4: calls read         6: calls read     an anchor, with a shift of 2
 *     5: 900 samples        7:                moves by 2, as the anchors on either side do
 *     7: calls close        9: calls close    an anchor, with a shift of 2
 *
 * build.h reads the lines and calls of the new build. Matching then takes three passes:
 *
 *     flatten.c   joins all that the profile has of one function under one checksum, at the top
 *                 level, inlined or in any context, into a flat function. Each copy shows only the
 *                 calls that were sampled there, so the copies are matched as one.
 *     renames.c   finds the new names of functions that the build lacks.
 *     sites.c     pairs each flat function's call sites with the build's calls (align.h, chain.h),
 *                 and moves the lines between those anchors (shift.h).
 *
 * staleness.h sums the result into figures, and repair.c applies it to the profile.
 */
#ifndef PK_STALE_MATCHING_H
#define PK_STALE_MATCHING_H

#include "sampleprof/model/profile.h"
#include "stale/build.h"

/* The destination of a line or site that has no place in the new build. */
#define PK_DROPPED_LINE UINT32_MAX
#define PK_DROPPED_LOC UINT64_MAX

PK_ID_TYPE(pk_flat_id);

struct pk_flat_line {
    uint32_t from, to;
    uint64_t samples; /* with those of the inlinees there */
    bool has_site;
    bool certain; /* the calls on either side of it moved alike */
};

enum pk_site_verdict {
    PK_SITE_MATCHED,
    PK_SITE_UNCHECKED, /* the binary can neither confirm nor deny it */
    PK_SITE_RECOVERED, /* mismatched, and found again */
    PK_SITE_LOST,      /* mismatched, and not found again */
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

enum pk_function_verdict {
    PK_FUNCTION_FOUND,
    PK_FUNCTION_MISSING,
    PK_FUNCTION_UNCHECKED, /* the binary has its symbol and no more */
    PK_FUNCTION_RENEWED,   /* its checksum differs, and matching has made up for that */
    PK_FUNCTION_OUTDATED,  /* its checksum differs, and too little matched: nothing is moved */
};

struct pk_flat_function {
    uint64_t checksum;
    pk_name name;
    pk_flat_id next; /* the next flat function of that name, or PK_NONE */
    enum pk_function_verdict verdict;

    PK_VECTOR(const struct pk_body *) bodies; /* only while the flat functions are gathered */
    PK_VECTOR(struct pk_site_callee) callees;
    PK_VECTOR(struct pk_flat_line) lines; /* by from */
    PK_VECTOR(struct pk_site) sites;      /* by from */
};

/* What has become of one of the profile's names. */
struct pk_name_match {
    pk_flat_id flat;  /* the first, or PK_NONE for a name that is only called */
    pk_name function; /* in the build, or PK_NONE */
    bool renamed;
};

struct pk_matching {
    const struct pk_profile *profile;
    const struct pk_build *build;
    struct pk_name_match *name_matches; /* by the profile's name */
    uint64_t *context_checksums;        /* by context; 0 for one without a record */
    PK_VECTOR(struct pk_flat_function) flat_functions;
};

/* PROFILE is settled and BUILD sealed. Both must outlive MATCHING. */
void pk_matching_compute(struct pk_matching *matching, struct pk_profile *profile,
                         const struct pk_build *build);
void pk_matching_fini(struct pk_matching *matching);

/* A CHECKSUM of 0 is unknown, and stands for that of the function's hottest record. */
struct pk_flat_function *pk_flat_function_of(const struct pk_matching *matching, pk_name name,
                                             uint64_t checksum);
/* The flat function whose call leads to FRAME, which has a parent. */
struct pk_flat_function *pk_caller_of(const struct pk_matching *matching,
                                      const struct pk_frame *frame);

/* NULL if absent. */
struct pk_flat_line *pk_flat_line(const struct pk_flat_function *flat, uint32_t line);
const struct pk_site *pk_flat_site(const struct pk_matching *matching,
                                   const struct pk_flat_function *flat, pk_loc loc);
/* Where LOC belongs in the new build, or PK_DROPPED_LOC. */
pk_loc pk_flat_move(const struct pk_matching *matching, const struct pk_flat_function *flat,
                    pk_loc loc);

/*
 * How many of FLAT's lines are real. A profile files code that has no line under line 0, so at the
 * offset of minus the function's first line. In a long file, that offset wraps around to a positive
 * one far past the function's end. Such a last line is not counted.
 */
size_t pk_flat_own_lines(const struct pk_flat_function *flat);
/* By how many lines FUNCTION ends later than FLAT. */
int32_t pk_flat_growth(const struct pk_flat_function *flat,
                       const struct pk_built_function *function);

/* NULL unless the binary describes the function that the profile calls NAME. */
static inline const struct pk_built_function *pk_counterpart(const struct pk_matching *matching,
                                                             pk_name name)
{
    pk_name function = matching->name_matches[name].function;
    const struct pk_built_function *functions = matching->build->functions.items;
    return function != PK_NONE && functions[function].described ? &functions[function] : NULL;
}

/* The passes of pk_matching_compute, in order. */
void pk_matching_flatten(struct pk_matching *matching);
void pk_matching_find_renames(struct pk_matching *matching);
void pk_matching_match_function(const struct pk_matching *matching, struct pk_flat_function *flat);

#endif
