/* Two profiles side by side. Once they are aligned, an id means the same in both. */
#ifndef PK_SAMPLEPROF_COMPARE_PAIR_H
#define PK_SAMPLEPROF_COMPARE_PAIR_H

#include "base/sort.h"
#include "kind/side.h"
#include "sampleprof/model/visit.h"

struct pk_profile_pair {
    struct pk_profile sides[PK_SIDES];
    const char *paths[PK_SIDES]; /* for reports and messages */
    pk_name *former_names; /* by name: what the old side called it, or PK_NONE; NULL if all are */
    size_t rename_count;
};

void pk_pair_init(struct pk_profile_pair *pair, unsigned threads);
void pk_pair_fini(struct pk_profile_pair *pair);

/* Fails if the sides differ in one of FLAGS, which are among PK_CONTEXTS and PK_PROBES. */
PK_MUST_USE struct pk_error *pk_pair_check_kinds(const struct pk_profile_pair *pair,
                                                 unsigned flags);
/* Gives two settled profiles the same names and contexts. A hash joins its spelling in either. */
void pk_pair_align(struct pk_profile_pair *pair);

/*
 * In an aligned pair, gives each name its successor (names/stem.h). No name may be added
 * afterwards.
 */
void pk_pair_follow_renames(struct pk_profile_pair *pair, bool joins_all);
/* Probes are compared whatever their checksums. Without those, any records can be added whole. */
void pk_pair_drop_checksums(struct pk_profile_pair *pair);
/* For a caller that has renamed the old side itself. */
void pk_pair_note_rename(struct pk_profile_pair *pair, pk_name from, pk_name to);
/* Whether the old side had another name for any frame of CONTEXT. */
bool pk_pair_is_renamed(const struct pk_profile_pair *pair, pk_context context);

/* Where to look up the names and contexts of either side. */
static inline const struct pk_profile *pk_pair_keys(const struct pk_profile_pair *pair)
{
    return &pair->sides[PK_NEW];
}

/* One function of both profiles; NULL on a side that lacks it. */
struct pk_function_pair {
    const struct pk_function *sides[PK_SIDES];
};

/* The match of every context, to be freed. OLD is NULL, or aligned with NEW. */
struct pk_function_pair *pk_match_functions(const struct pk_profile *old,
                                            const struct pk_profile *new);

/* The same for the tree of a function or an inlinee. */
struct pk_body_pair {
    const struct pk_body *bodies[PK_SIDES];
};

enum { PK_KEYS_AHEAD = 64 };

/* Where a comparison gets the trees of each key, which is a context of the pair. */
struct pk_tree_source {
    void *data;
    bool (*has_either)(const void *data, pk_context key);
    /* UNPACKERS are by side, and lose their earlier trees. */
    struct pk_body_pair (*unpack)(const void *data, pk_context key, struct pk_unpacker *unpackers);
    void (*release)(void *data);
    /* Optional. Starts to fetch the trees of up to PK_KEYS_AHEAD keys into the cache. */
    void (*prefetch)(const void *data, const pk_context *keys, size_t count);
    bool is_unsorted; /* the ids of its names and keys are in no order; each key is then one name */
};

/* The functions of an aligned PAIR itself. */
struct pk_tree_source pk_tree_source_of(const struct pk_profile_pair *pair);

/* From 0 to 1; 0 when WHOLE is. */
static inline double pk_share(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

/* How much the share of COUNTS in WHOLES grew. Exactly 0 if one side is a multiple of the other. */
static inline double pk_share_change(const uint64_t counts[PK_SIDES],
                                     const uint64_t wholes[PK_SIDES])
{
    return pk_share(counts[PK_NEW], wholes[PK_NEW]) - pk_share(counts[PK_OLD], wholes[PK_OLD]);
}

/* Walks one array of a match's two bodies in step, a key at a time. */
struct pk_join {
    const void *items[PK_SIDES]; /* those with the current key; NULL on a side that lacks it */
    const char *next[PK_SIDES];
    size_t left[PK_SIDES];
};

PK_INLINE bool pk_join_next(struct pk_join *join, size_t size, pk_compare_fn *compare)
{
    if (!join->left[PK_OLD] && !join->left[PK_NEW])
        return false;
    int order = !join->left[PK_NEW]   ? -1
                : !join->left[PK_OLD] ? 1
                                      : compare(join->next[PK_OLD], join->next[PK_NEW]);
    for (int side = 0; side < PK_SIDES; side++) {
        bool has_key = side == PK_OLD ? order <= 0 : order >= 0;
        join->items[side] = has_key ? join->next[side] : NULL;
        if (has_key) {
            join->next[side] += size;
            join->left[side]--;
        }
    }
    return true;
}

/* A join over ARRAY, which has COUNT items, in the bodies of MATCH. */
#define PK_JOIN(match, array, count)                                                               \
    ((struct pk_join){                                                                             \
        .next = {(match).bodies[PK_OLD] ? (const char *)(match).bodies[PK_OLD]->array : NULL,      \
                 (match).bodies[PK_NEW] ? (const char *)(match).bodies[PK_NEW]->array : NULL},     \
        .left = {(match).bodies[PK_OLD] ? (match).bodies[PK_OLD]->count : 0,                       \
                 (match).bodies[PK_NEW] ? (match).bodies[PK_NEW]->count : 0}})

/* The current item of a side that has one. */
static inline const void *pk_join_either(const struct pk_join *join)
{
    return join->items[PK_OLD] ? join->items[PK_OLD] : join->items[PK_NEW];
}

/* COUNTS has 0 for a side that lacks the line. */
PK_INLINE bool pk_join_next_line(struct pk_join *join, uint64_t counts[PK_SIDES])
{
    if (!pk_join_next(join, sizeof(struct pk_line), pk_compare_lines))
        return false;
    for (int side = 0; side < PK_SIDES; side++) {
        const struct pk_line *line = join->items[side];
        counts[side] = line ? line->count : 0;
    }
    return true;
}

PK_INLINE bool pk_join_next_inlinee(struct pk_join *join, struct pk_body_pair *inlinee)
{
    if (!pk_join_next(join, sizeof(struct pk_body), pk_compare_inlinees))
        return false;
    *inlinee = (struct pk_body_pair){{join->items[PK_OLD], join->items[PK_NEW]}};
    return true;
}

#endif
