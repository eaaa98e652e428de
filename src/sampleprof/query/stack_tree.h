/*
 * Profiles as one tree of stacks: the frames of a context, and then those of inlinees. Calls of one
 * function from several places in its caller are one node.
 */
#ifndef PK_SAMPLEPROF_QUERY_STACK_TREE_H
#define PK_SAMPLEPROF_QUERY_STACK_TREE_H

#include "sampleprof/compare/pair.h"

struct pk_tree_frame {
    uint64_t self[PK_SIDES];      /* the line counts of exactly this stack */
    uint64_t inclusive[PK_SIDES]; /* with those of all that extend it; not 0 on both sides */
    pk_name name;                 /* of the innermost frame */
    uint32_t depth;               /* 0 for one frame */
};

struct pk_stack_tree {
    PK_VECTOR(struct pk_tree_frame) nodes; /* depth first, siblings by name */
    uint64_t line_counts[PK_SIDES];        /* of each whole profile */
    size_t height;                         /* no stack has more frames */
    const struct pk_names *names;
    const pk_name *former_names; /* by name: what the old side called it, or PK_NONE; may be NULL */
    const char *const *paths;
    bool has_old; /* two profiles are compared */
    unsigned threads;
};

/*
 * NEW is settled. OLD is NULL, or aligned with it. PATHS are by side, for reports. All outlive the
 * result.
 */
struct pk_stack_tree pk_stack_tree_of(const struct pk_profile *old, const struct pk_profile *new,
                                      const char *const *paths);
void pk_stack_tree_fini(struct pk_stack_tree *stacks);

/* A speller for the names of STACKS. With DEMANGLE, it has demangled them on all threads. */
struct pk_speller pk_stack_tree_speller(const struct pk_stack_tree *stacks, bool demangle);

#endif
