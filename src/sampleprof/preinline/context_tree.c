#include "sampleprof/preinline/context_tree.h"

#include "base/sort.h"

/* Holds a record that its checksum has kept from joining another. It ends at the top level. */
static struct pk_context_node set_aside;

static uint64_t rank_of(const struct pk_context_tree *tree, const struct pk_context_node *node)
{
    return pk_sibling_rank(pk_name_md5(&tree->profile->names, node->name), node->site);
}

static void sort_siblings(const struct pk_context_tree *tree, struct pk_context_node **siblings,
                          size_t count)
{
    if (count < 2)
        return;
    struct pk_sort_key *keys = pk_alloc(count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = (struct pk_sort_key){rank_of(tree, siblings[i]), 0,
                                       (uint32_t)(siblings[i] - tree->nodes)};
    pk_sort_keys(keys, count);
    for (size_t i = 0; i < count; i++)
        siblings[i] = &tree->nodes[keys[i].index];
    free(keys);
}

void pk_context_tree_init(struct pk_context_tree *tree, struct pk_profile *profile)
{
    size_t count = profile->contexts.frames.count;
    *tree = (struct pk_context_tree){
        profile,
        pk_forest_of(profile),
        pk_alloc_zeroed(count, sizeof *tree->nodes),
        count,
        pk_alloc_zeroed(pk_names_count(&profile->names), sizeof(struct pk_context_node *)),
        pk_alloc(profile->functions.count, sizeof(struct pk_context_node *))};
    for (size_t i = 0; i < profile->functions.count; i++) {
        tree->holders[i] = &tree->nodes[profile->functions.items[i].context];
        tree->holders[i]->record = &tree->forest.trees.items[i];
    }
    /* A child's id is above its parent's. Contexts that lead to no record stay out. */
    for (pk_context context = (pk_context)count; context--;) {
        const struct pk_frame *frame = pk_context_frame(&profile->contexts, context);
        struct pk_context_node *node = &tree->nodes[context];
        if (!node->record && !node->children.count)
            continue;
        node->site = frame->site;
        node->name = frame->name;
        sort_siblings(tree, node->children.items, node->children.count);
        if (frame->parent == PK_NONE) {
            tree->tops[node->name] = node;
        } else {
            node->parent = &tree->nodes[frame->parent];
            *pk_vector_add(&node->parent->children) = node;
        }
    }
}

void pk_context_tree_list(const struct pk_context_tree *tree, pk_context_nodes *nodes)
{
    for (pk_name name = 0; name < pk_names_count(&tree->profile->names); name++)
        if (tree->tops[name])
            *pk_vector_add(nodes) = tree->tops[name];
    sort_siblings(tree, nodes->items, nodes->count);
    for (size_t i = 0; i < nodes->count; i++) {
        pk_context_nodes children = nodes->items[i]->children;
        for (size_t child = 0; child < children.count; child++)
            *pk_vector_add(nodes) = children.items[child];
    }
}

uint64_t pk_context_weight(const struct pk_context_tree *tree, const struct pk_context_node *node)
{
    const struct pk_target *target =
        pk_body_find_target(&node->parent->record->body, node->site, node->name);
    uint64_t entries = pk_entry_estimate(tree->profile, node->record->head, &node->record->body);
    return target ? PK_MAX(target->count, entries) : entries;
}

/* Where a node with the name and site of NODE is among SIBLINGS, or would be. */
static size_t place_among(const struct pk_context_tree *tree, const pk_context_nodes *siblings,
                          const struct pk_context_node *node)
{
    uint64_t rank = rank_of(tree, node);
    size_t low = 0;
    for (size_t high = siblings->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (rank_of(tree, siblings->items[middle]) < rank)
            low = middle + 1;
        else
            high = middle;
    }
    while (low < siblings->count && rank_of(tree, siblings->items[low]) == rank &&
           (siblings->items[low]->name != node->name || siblings->items[low]->site != node->site))
        low++;
    return low;
}

static void merge_records(struct pk_context_tree *tree, struct pk_context_node *into,
                          struct pk_tree *from)
{
    struct pk_context_node **holder = &tree->holders[pk_record_index(tree, from)];
    if (!into->record) {
        into->record = from;
        *holder = into;
        return;
    }
    struct pk_body *body = &into->record->body;
    if (body->checksum && from->body.checksum && body->checksum != from->body.checksum) {
        *holder = &set_aside;
        return;
    }
    struct pk_store *store = &tree->forest.store;
    body->checksum = from->body.checksum = PK_MAX(body->checksum, from->body.checksum);
    from->body.attributes &= PK_SHOULD_INLINE;
    pk_count_add(&into->record->head, from->head, &store->saturated);
    pk_body_add(body, &from->body, store);
    *holder = NULL;
}

static void merge_nodes(struct pk_context_tree *tree, struct pk_context_node *into,
                        const struct pk_context_node *from)
{
    if (from->record)
        merge_records(tree, into, from->record);
    pk_context_nodes *siblings = &into->children;
    for (size_t i = 0; i < from->children.count; i++) {
        struct pk_context_node *child = from->children.items[i];
        size_t place = place_among(tree, siblings, child);
        if (place < siblings->count &&
            rank_of(tree, siblings->items[place]) == rank_of(tree, child)) {
            merge_nodes(tree, siblings->items[place], child);
            continue;
        }
        pk_vector_reserve(siblings, 1);
        memmove((void *)&siblings->items[place + 1], (void *)&siblings->items[place],
                (siblings->count++ - place) * sizeof(struct pk_context_node *));
        siblings->items[place] = child;
        child->parent = into;
    }
}

/*
 * The node leaves its parent first. In a recursion, one of its descendants may belong in the very
 * place that it leaves.
 */
void pk_context_promote(struct pk_context_tree *tree, struct pk_context_node *node)
{
    pk_context_nodes *siblings = &node->parent->children;
    size_t place = place_among(tree, siblings, node);
    memmove((void *)&siblings->items[place], (void *)&siblings->items[place + 1],
            (--siblings->count - place) * sizeof(struct pk_context_node *));
    node->parent = NULL;
    node->site = 0;
    if (tree->tops[node->name])
        merge_nodes(tree, tree->tops[node->name], node);
    else
        tree->tops[node->name] = node;
}

static void name_contexts(const struct pk_context_node *node, pk_context parent,
                          struct pk_contexts *contexts)
{
    pk_context context = pk_contexts_intern(contexts, parent, node->site, node->name);
    if (node->record)
        node->record->context = context;
    for (size_t i = 0; i < node->children.count; i++)
        name_contexts(node->children.items[i], context, contexts);
}

void pk_context_tree_finish(struct pk_context_tree *tree)
{
    struct pk_profile *profile = tree->profile;
    struct pk_contexts contexts = {0};
    for (pk_name name = 0; name < pk_names_count(&profile->names); name++)
        if (tree->tops[name])
            name_contexts(tree->tops[name], PK_NONE, &contexts);
    bool *keep = pk_alloc(profile->functions.count, sizeof *keep);
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct pk_tree *record = &tree->forest.trees.items[i];
        keep[i] = tree->holders[i];
        if (tree->holders[i] == &set_aside)
            record->context = pk_plain_context(&contexts, record->body.name);
    }
    pk_contexts_fini(&profile->contexts);
    profile->contexts = contexts;
    pk_profile_take_forest(profile, &tree->forest, keep);
    free(keep);

    for (size_t i = 0; i < tree->node_count; i++)
        pk_vector_fini(&tree->nodes[i].children);
    free(tree->nodes);
    free((void *)tree->tops);
    free((void *)tree->holders);
}
