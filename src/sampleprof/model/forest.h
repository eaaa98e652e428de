/*
 * Many trees at once, for work that moves samples between functions. That takes eight times the
 * memory of a profile, so all else uses visit.h. Names and contexts are ids of some profile.
 */
#ifndef PK_SAMPLEPROF_MODEL_FOREST_H
#define PK_SAMPLEPROF_MODEL_FOREST_H

#include "sampleprof/model/profile.h"

/* A function whose origins are settled, unpacked. */
struct pk_tree {
    struct pk_body body;
    uint64_t head;
    pk_context context;
};

/* A zeroed forest is empty. */
struct pk_forest {
    PK_VECTOR(struct pk_tree) trees;
    struct pk_store store;
};

/* A copy of each function, at the same index. */
struct pk_forest pk_forest_of(const struct pk_profile *profile);
void pk_forest_fini(struct pk_forest *forest);

/* Takes over the memory of STORE, in which another thread has made trees. */
void pk_forest_adopt(struct pk_forest *forest, struct pk_store *store);

/*
 * Replaces the functions of PROFILE with the trees I that have KEEP[I], or with all if that is
 * NULL. Keeps their order, and frees FOREST.
 */
void pk_profile_take_forest(struct pk_profile *profile, struct pk_forest *forest, const bool *keep);
/* The same, but the functions stay, and the trees follow them. */
void pk_profile_add_forest(struct pk_profile *profile, struct pk_forest *forest, const bool *keep);

#endif
