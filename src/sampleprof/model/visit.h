/*
 * Passes over a profile's functions. A tree is made only if it is asked for, in the scratch memory
 * of the thread that asks, and lasts for one call. So it stays in the cache, and a pass needs
 * little more memory than the profile.
 */
#ifndef PK_SAMPLEPROF_MODEL_VISIT_H
#define PK_SAMPLEPROF_MODEL_VISIT_H

#include "sampleprof/model/unpack.h"

/*
 * Threads take functions in pieces of similar size. This has the index of each piece's first
 * function, and then the number of functions.
 */
typedef PK_VECTOR(size_t) pk_pieces;
pk_pieces pk_pieces_of(const struct pk_profile *profile);
/* Smaller pieces of COUNT FUNCTIONS, for a report that is many times their size. */
pk_pieces pk_report_pieces_of(const struct pk_function *functions, size_t count);

/* One thread's look at one function. */
struct pk_visit {
    struct pk_function *function;
    size_t index; /* of the function in its profile */
    unsigned worker;

    struct pk_body *body; /* NULL until it is asked for */
    bool is_edited;
    struct pk_unpacker unpacker;
};

/* The function's tree. Changing it does not change the function. */
static inline struct pk_body *pk_visited_body(struct pk_visit *visit)
{
    return visit->body ? visit->body : (visit->body = pk_unpack(&visit->unpacker, visit->function));
}

/* In an edit: the same tree, which after the call replaces the body, total and metadata. */
static inline struct pk_body *pk_edited_body(struct pk_visit *visit)
{
    visit->is_edited = true;
    return pk_visited_body(visit);
}

typedef void pk_visit_fn(void *context, struct pk_visit *visit);

/* On all the profile's threads. Returns whether a count saturated in one of the trees. */
bool pk_profile_visit(const struct pk_profile *profile, pk_visit_fn *visit, void *context);

/* One function after another. Other threads meanwhile make the trees that come next. */
typedef void pk_tree_fn(void *context, const struct pk_function *function, struct pk_body *body);
void pk_profile_visit_in_order(const struct pk_profile *profile, pk_tree_fn *visit, void *context);
/* The same for each body in each tree, as pk_body_walk finds them. */
void pk_profile_walk(const struct pk_profile *profile, enum pk_reach reach, pk_body_fn *visit,
                     void *context);

/* An edit may change heads and bodies, but adds no names. */
struct pk_edit {
    pk_visit_fn *apply;
    void *context;
};

/* Applies the EDITS to each function in turn, in one pass on all threads. Does not sort. */
void pk_profile_edit(struct pk_profile *profile, const struct pk_edit *edits, size_t count);

static inline void pk_profile_apply(struct pk_profile *profile, pk_visit_fn *apply, void *context)
{
    pk_profile_edit(profile, &(struct pk_edit){apply, context}, 1);
}

/* Sets each total to the sum of its lines and inlinees. Leaves the profile unsettled. */
void pk_profile_recount_totals(struct pk_profile *profile);
/* Adds up the packed bodies of each function into one, and frees the others. May sort the names. */
void pk_profile_repack(struct pk_profile *profile);

#endif
