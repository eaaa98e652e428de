/*
 * The contexts of a profile as a tree whose subtrees can move. Promoting a context cuts off its
 * callers: it joins the top-level record of its function, and its callees go with it.
 *
 *     [main:2 @ parse]             becomes   [parse]
 *     [main:2 @ parse:4 @ lex]     becomes   [parse:4 @ lex]
 */
#ifndef PK_SAMPLEPROF_PREINLINE_CONTEXT_TREE_H
#define PK_SAMPLEPROF_PREINLINE_CONTEXT_TREE_H

#include "sampleprof/model/forest.h"

struct pk_context_node;
typedef PK_VECTOR(struct pk_context_node *) pk_context_nodes;

struct pk_context_node {
    struct pk_context_node *parent; /* NULL at the top level */
    pk_loc site;                    /* in the parent */
    pk_name name;
    struct pk_tree *record;    /* NULL if only its descendants have samples */
    pk_context_nodes children; /* in the order of siblings (names/contexts.h) */
};

struct pk_context_tree {
    struct pk_profile *profile;
    struct pk_forest forest;       /* the records, until the tree is finished */
    struct pk_context_node *nodes; /* by the contexts that they were at first */
    size_t node_count;
    struct pk_context_node **tops;    /* by name; NULL if absent */
    struct pk_context_node **holders; /* by the index of a record; NULL once it is absorbed */
};

/* PROFILE has sorted names with their MD5s, and has one record to a context. */
void pk_context_tree_init(struct pk_context_tree *tree, struct pk_profile *profile);
/* Gives the profile the records in their new contexts, unsettled, and frees TREE. */
void pk_context_tree_finish(struct pk_context_tree *tree);

/* Appends every node to NODES, level by level. */
void pk_context_tree_list(const struct pk_context_tree *tree, pk_context_nodes *nodes);
/* How often the parent called NODE. Both have records. */
uint64_t pk_context_weight(const struct pk_context_tree *tree, const struct pk_context_node *node);
/* NODE is not at the top level. */
void pk_context_promote(struct pk_context_tree *tree, struct pk_context_node *node);

static inline size_t pk_record_index(const struct pk_context_tree *tree,
                                     const struct pk_tree *record)
{
    return (size_t)(record - tree->forest.trees.items);
}

#endif
