/*
 * A treap: a node lies above those whose starts have lower hashes, which keeps the tree as shallow
 * as a random one. A function here takes over the caller's use of each tree that it is given.
 */
#include "perf/mapping_tree.h"

struct pk_mapping_tree *pk_mappings_share(struct pk_mapping_tree *tree)
{
    if (tree)
        tree->users++;
    return tree;
}

void pk_mappings_release(struct pk_mapping_tree *tree)
{
    if (!tree || --tree->users)
        return;
    pk_mappings_release(tree->lower);
    pk_mappings_release(tree->higher);
    free(tree);
}

static struct pk_mapping_tree *new_node(struct pk_mapping mapping, struct pk_mapping_tree *lower,
                                        struct pk_mapping_tree *higher)
{
    struct pk_mapping_tree *node = pk_alloc(1, sizeof *node);
    *node = (struct pk_mapping_tree){mapping, lower, higher, .users = 1};
    return node;
}

/* TREE with a root that may be changed. */
static struct pk_mapping_tree *own(struct pk_mapping_tree *tree)
{
    if (tree->users == 1) {
        tree->mark = 0;
        return tree;
    }
    tree->users--;
    return new_node(tree->mapping, pk_mappings_share(tree->lower), pk_mappings_share(tree->higher));
}

/* Returns the mappings that start below ADDRESS, and leaves the others in *TREE. */
static struct pk_mapping_tree *cut_below(struct pk_mapping_tree **tree, uint64_t address)
{
    if (!*tree)
        return NULL;
    struct pk_mapping_tree *root = *tree = own(*tree);
    if (root->mapping.start >= address)
        return cut_below(&root->lower, address);
    *tree = root->higher;
    root->higher = cut_below(tree, address);
    return root;
}

static struct pk_mapping_tree *join(struct pk_mapping_tree *lower, struct pk_mapping_tree *higher)
{
    if (!lower || !higher)
        return lower ? lower : higher;
    if (pk_hash_pair(lower->mapping.start, 0) > pk_hash_pair(higher->mapping.start, 0)) {
        lower = own(lower);
        lower->higher = join(lower->higher, higher);
        return lower;
    }
    higher = own(higher);
    higher->lower = join(lower, higher->lower);
    return higher;
}

/* TREE, and after it the part of MAPPING from START to END. */
static struct pk_mapping_tree *append(struct pk_mapping_tree *tree, struct pk_mapping mapping,
                                      uint64_t start, uint64_t end)
{
    mapping.start = start;
    mapping.end = end;
    return start < end ? join(tree, new_node(mapping, NULL, NULL)) : tree;
}

void pk_mappings_put(struct pk_mapping_tree **tree, struct pk_mapping fresh)
{
    const struct pk_mapping *at_start = pk_mapping_at(*tree, fresh.start);
    const struct pk_mapping *at_end = pk_mapping_at(*tree, fresh.end - 1);
    struct pk_mapping first = at_start ? *at_start : fresh, last = at_end ? *at_end : fresh;
    struct pk_mapping_tree *lower = cut_below(tree, first.start);
    pk_mappings_release(cut_below(tree, last.end));
    lower = append(lower, first, first.start, fresh.start);
    lower = append(lower, fresh, fresh.start, fresh.end);
    lower = append(lower, last, fresh.end, last.end);
    *tree = join(lower, *tree);
}

const struct pk_mapping *pk_mapping_from(const struct pk_mapping_tree *tree, uint64_t address)
{
    const struct pk_mapping *found = NULL;
    while (tree && tree->mapping.start > address) {
        found = &tree->mapping;
        tree = tree->lower;
    }
    if (!tree)
        return found;
    const struct pk_mapping *closer =
        tree->mapping.end > address ? &tree->mapping : pk_mapping_from(tree->higher, address);
    return closer ? closer : found;
}
