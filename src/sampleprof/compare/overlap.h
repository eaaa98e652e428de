/*
 * How alike two profiles are, by the measures that profkit-overlap(1) defines. Stored totals and
 * head counts never matter, and call targets only to a similarity of their own.
 */
#ifndef PK_SAMPLEPROF_COMPARE_OVERLAP_H
#define PK_SAMPLEPROF_COMPARE_OVERLAP_H

#include "sampleprof/compare/pair.h"

/* How many things belong to one side alone, and how many to both. */
struct pk_venn {
    uint64_t only[PK_SIDES], both;
};

/* Sums over the lines of a function, or of a profile. */
struct pk_line_overlap {
    uint64_t samples[PK_SIDES];
    uint64_t unique[PK_SIDES]; /* on lines that the other side lacks */
    uint64_t lesser, greater;  /* of each line's two counts */
};

struct pk_function_overlap {
    pk_context context;
    bool is_in[PK_SIDES], is_hot[PK_SIDES], checksums_differ;
    struct pk_line_overlap lines;
    uint64_t max_new_count;
    double similarity;        /* from 0 to 1 */
    uint64_t calls[PK_SIDES]; /* the sum of the counts of its call targets */
    double target_similarity;
};

struct pk_overlap {
    double similarity;
    double target_similarity; /* the same measure of the call targets; 1 if the old side has none */
    uint64_t calls[PK_SIDES];
    struct pk_line_overlap lines;
    struct pk_venn functions, hot_functions, hot_lines;
    PK_VECTOR(struct pk_function_overlap)
    rows; /* the functions of either side, by their keys' ids */
};

/* PAIR has the keys of TREES. A line is hot from its side's HOT_COUNTS up. */
struct pk_overlap pk_overlap_of(const struct pk_profile_pair *pair,
                                const struct pk_tree_source *trees,
                                const uint64_t hot_counts[PK_SIDES], bool with_targets);
void pk_overlap_fini(struct pk_overlap *overlap);

static inline bool pk_is_in_both(const struct pk_function_overlap *row)
{
    return row->is_in[PK_OLD] && row->is_in[PK_NEW];
}

static inline bool pk_is_renamed(const struct pk_profile_pair *pair,
                                 const struct pk_function_overlap *row)
{
    return pk_is_in_both(row) && pk_pair_is_renamed(pair, row->context);
}

#endif
