/*
 * The mapping of one function: its regions, and how their counts follow from its counters.
 *
 *     mapping = numFiles, their indexes in a table of paths,
 *               numExpressions, two counters for each,
 *               and for each file id: numRegions, regions
 *     region  = head, extras, lineDelta, startColumn, numLines, endColumn
 *
 * All are LEB128 numbers. The low two bits of a counter say whether it is zero, a counter of the
 * profile, or the difference or the sum of an expression's two counters. The rest is an index.
 */
#ifndef PK_COVERAGE_MAPPING_H
#define PK_COVERAGE_MAPPING_H

#include "base/cursor.h"
#include "names/names.h"

enum { PK_COV_MAX_LINE = 1 << 24, PK_COV_MAX_EXPANSION_DEPTH = 4096 };

/* A line and a column, both from 1, as one number that orders them. */
typedef uint64_t pk_cov_place;

static inline uint32_t pk_cov_line(pk_cov_place place)
{
    return (uint32_t)(place >> 32);
}

static inline uint32_t pk_cov_column(pk_cov_place place)
{
    return (uint32_t)place;
}

/* With llvm-cov's numbers, which its JSON shows. */
enum pk_cov_region_kind {
    PK_COV_CODE,
    PK_COV_EXPANSION, /* the use of a macro, or an #include */
    PK_COV_SKIPPED,   /* a comment, an empty line, or what the preprocessor left out */
    PK_COV_GAP,       /* between two statements; it counts only for lines that have nothing else */
    PK_COV_BRANCH,
    PK_COV_DECISION,
    PK_COV_CONDITION, /* a branch that is part of a decision */
};

/* A function's counts have slots: this one, then one for each expression and for each counter. */
enum { PK_COV_ZERO };

struct pk_cov_region {
    pk_cov_place start, end; /* the end is exclusive */
    uint32_t slot;           /* of its count; for a branch, of the true side */
    union {
        uint32_t false_slot;  /* of a branch */
        uint32_t expanded_id; /* of an expansion */
    };
    uint32_t file_id;
    enum pk_cov_region_kind kind;
};

/* Whether REGION gives its count to the text in it. */
static inline bool pk_cov_is_text(const struct pk_cov_region *region)
{
    return region->kind <= PK_COV_GAP;
}

static inline bool pk_cov_is_branch(const struct pk_cov_region *region)
{
    return region->kind == PK_COV_BRANCH || region->kind == PK_COV_CONDITION;
}

/* The compiler folds a side that cannot be taken. A live branch has a side that it did not fold. */
static inline bool pk_cov_is_live_branch(const struct pk_cov_region *region)
{
    return pk_cov_is_branch(region) &&
           (region->slot != PK_COV_ZERO || region->false_slot != PK_COV_ZERO);
}

/* What a function has in one source file, or in one use of a macro. Its index is its file id. */
struct pk_cov_part {
    pk_name path;
    uint32_t first_region, end_region;
    uint32_t expansion; /* the region that expands it, or PK_NONE */
    uint32_t depth;     /* the number of expansions around it */
    uint32_t root_id;   /* of the outermost part around it */
};

struct pk_cov_step {
    uint32_t slot, left, right;
    bool subtracts;
};

struct pk_cov_mapping {
    struct pk_cov_part *parts;
    const struct pk_cov_region *regions; /* in stored order, and so part after part */
    const struct pk_cov_step *steps;     /* each after the steps that it needs */
    const struct pk_cov_decision *decisions;
    uint32_t part_count, region_count, step_count, decision_count;
    uint32_t main_id;       /* of the part with the definition: the first that nothing expands */
    uint32_t entry;         /* the region whose count is the function's */
    uint32_t first_counter; /* the slot of counter 0 */
    uint32_t counter_count; /* that a record of the profile must have */
};

/* For a loop over the regions of one PART of MAPPING. */
#define PK_COV_EACH_REGION(region, mapping, part)                                                  \
    for (const struct pk_cov_region *(region) = (mapping)->regions + (part)->first_region;         \
         (region) < (mapping)->regions + (part)->end_region; (region)++)

static inline size_t pk_cov_slot_count(const struct pk_cov_mapping *mapping)
{
    return (size_t)mapping->first_counter + mapping->counter_count;
}

/* Wide enough that a large count stays apart from a negative one. */
__extension__ typedef __int128 pk_cov_value;

/* Sets the VALUES of the slots that regions use. */
PK_INLINE void pk_cov_evaluate(const struct pk_cov_mapping *mapping, const uint64_t *counters,
                               pk_cov_value *values)
{
    values[PK_COV_ZERO] = 0;
    for (size_t i = 0; i < mapping->counter_count; i++)
        values[mapping->first_counter + i] = counters[i];
    for (size_t i = 0; i < mapping->step_count; i++) {
        struct pk_cov_step step = mapping->steps[i];
        pk_u128 sign = -(pk_u128)step.subtracts,
                right = ((pk_u128)values[step.right] ^ sign) - sign;
        values[step.slot] = (pk_cov_value)((pk_u128)values[step.left] + right);
    }
}

/* A difference is negative after a race between threads, or an exit in the middle of a function. */
static inline uint64_t pk_cov_count_of(pk_cov_value value)
{
    return value < 0 ? 0 : value > UINT64_MAX ? UINT64_MAX : (uint64_t)value;
}

#endif
