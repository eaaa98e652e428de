/* What changed between two profiles, in shares of each one's line counts. */
#ifndef PK_SAMPLEPROF_COMPARE_DIFF_H
#define PK_SAMPLEPROF_COMPARE_DIFF_H

#include "sampleprof/compare/overlap.h"

/* Other kinds of profile are compared as sample profiles, whose lines then stand for more. */
enum pk_line_meaning {
    PK_SOURCE_LINES,
    PK_COUNTER_LINES, /* an instrumentation profile's counters; checksums stand for hashes */
    PK_CODE_LINES,    /* fdata's records, by pk_code_loc */
};

/* Each side as a whole, against which its counts are measured. */
struct pk_diff_totals {
    uint64_t line_counts[PK_SIDES];
    uint64_t hot_counts[PK_SIDES];
    unsigned flags[PK_SIDES];
    unsigned needed_flags; /* those whose loss changes what a compiler does */
    void (*list_flags)(pk_strings *words, unsigned flags);
    uint64_t symbols[PK_SIDES];
    enum pk_line_meaning lines;
};

/* WITH_DUPLICATES counts the inlinees that their function's own record repeats. */
struct pk_diff_totals pk_diff_totals_of(const struct pk_profile_pair *pair, bool with_duplicates);

/* A function is of at most one of the first four kinds, and may also be of the others. */
enum pk_change_kind {
    PK_GAINED,
    PK_LOST,
    PK_APPEARED,
    PK_VANISHED,
    PK_BECAME_HOT,
    PK_BECAME_COLD,
    PK_RENAMED,
    PK_CHANGED_HASH, /* only with counters */
    PK_CHANGE_KINDS
};

struct pk_change {
    const struct pk_function_overlap *function;
    double change; /* of its share, from -1 to 1 */
};

struct pk_diff {
    const struct pk_profile_pair *pair;
    const struct pk_tree_source *trees;
    struct pk_diff_totals totals;
    struct pk_overlap overlap;
    /* The largest first. The index of a key is that of the function's row. */
    PK_VECTOR(struct pk_sort_key) changes[PK_CHANGE_KINDS];
};

static inline struct pk_change pk_change_at(const struct pk_diff *diff, int kind, size_t rank)
{
    const struct pk_function_overlap *row =
        &diff->overlap.rows.items[diff->changes[kind].items[rank].index];
    return (struct pk_change){row, pk_share_change(row->lines.samples, diff->totals.line_counts)};
}

/* PAIR has the keys of TREES. Both outlive the result. Reports list WANTED of a kind at most. */
struct pk_diff pk_diff_of(const struct pk_profile_pair *pair, const struct pk_tree_source *trees,
                          struct pk_diff_totals totals, size_t wanted);
void pk_diff_fini(struct pk_diff *diff);

struct pk_function_change {
    pk_name name; /* PK_NONE if no share has changed */
    double change;
};

/* The function whose share has moved most. A function's contexts count together. */
struct pk_function_change pk_largest_change(const struct pk_diff *diff);

/* Lines and call targets at any depth, and the function's own inlinees with all that they hold. */
enum pk_detail_kind { PK_LINE_DETAIL, PK_INLINEE_DETAIL, PK_TARGET_DETAIL, PK_DETAIL_KINDS };

struct pk_detail {
    pk_context inlinee; /* that holds it, among the details' inlinees; PK_NONE for the function */
    pk_name name;       /* of the inlinee or the target at LOC; PK_NONE for a line */
    pk_loc loc;
    uint64_t counts[PK_SIDES];
    double change;
};

/* What changed inside one function. Starts zeroed, and may be filled again. */
struct pk_details {
    PK_VECTOR(struct pk_frame) inlinees;
    PK_VECTOR(struct pk_detail) of_kind[PK_DETAIL_KINDS]; /* the largest change first */
    struct pk_unpacker unpackers[PK_SIDES];
};

void pk_details_find(struct pk_details *details, const struct pk_diff *diff, pk_context function);
void pk_details_fini(struct pk_details *details);

#endif
