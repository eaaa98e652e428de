/*
 * The mappings of one process, which are disjoint, in a search tree by address. A fork shares its
 * parent's tree, and a change copies only the nodes on the way to it. So each costs log n in time
 * and memory, whatever the order of the addresses. NULL is the empty tree.
 */
#ifndef PK_PERF_MAPPING_TREE_H
#define PK_PERF_MAPPING_TREE_H

#include "perf/files.h"

struct pk_mapping {
    uint64_t start, end;
    /* The address of the file's offset 0; for the kernel, that of the symbol that places it. */
    uint64_t base;
    pk_file_id file;
};

struct pk_mapping_tree {
    struct pk_mapping mapping;
    struct pk_mapping_tree *lower, *higher;
    uint32_t users;
    uint32_t mark; /* for a walk to remember a fact about this subtree; a change sets it to 0 */
};

/* Each user of a tree releases it in the end. */
struct pk_mapping_tree *pk_mappings_share(struct pk_mapping_tree *tree);
void pk_mappings_release(struct pk_mapping_tree *tree);

/* Adds FRESH in the place of whatever it overlaps. Other users of the tree see no change. */
void pk_mappings_put(struct pk_mapping_tree **tree, struct pk_mapping fresh);

/* The first mapping that ends above ADDRESS, or NULL. Valid until the next change. */
const struct pk_mapping *pk_mapping_from(const struct pk_mapping_tree *tree, uint64_t address);

static inline const struct pk_mapping *pk_mapping_at(const struct pk_mapping_tree *tree,
                                                     uint64_t address)
{
    const struct pk_mapping *mapping = pk_mapping_from(tree, address);
    return mapping && mapping->start <= address ? mapping : NULL;
}

#endif
