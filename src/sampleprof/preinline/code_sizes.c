#include "sampleprof/preinline/code_sizes.h"

#include "base/saturate.h"
#include "names/contexts.h"

enum { ROOT = 0 };

struct pk_size_node {
    struct {
        struct pk_size_frame frame;
        uint64_t callee; /* the node before this one */
    } key;
    uint64_t bytes;
    uint32_t first_caller; /* in the order of siblings; ROOT if there is none */
    bool has_size;
};

static uint64_t rank_of(const struct pk_size_node *node)
{
    return pk_sibling_rank(node->key.frame.md5, node->key.frame.site);
}

static uint32_t intern(struct pk_code_sizes *sizes, uint32_t callee, struct pk_size_frame frame)
{
    struct pk_size_node node = {.key = {frame, callee}};
    uint32_t id = pk_table_find(&sizes->nodes, &node.key);
    if (id != PK_NONE)
        return id;
    id = pk_table_add(&sizes->nodes, node);
    uint32_t *first = &sizes->nodes.items[callee].first_caller;
    if (*first == ROOT || rank_of(&node) < rank_of(&sizes->nodes.items[*first]))
        *first = id;
    return id;
}

void pk_code_sizes_add(struct pk_code_sizes *sizes, const pk_size_frames *frames, uint64_t bytes)
{
    assert(frames->count);
    if (!sizes->nodes.count)
        (void)pk_table_add(&sizes->nodes, ((struct pk_size_node){.key.callee = PK_NONE}));
    uint32_t id = ROOT;
    for (size_t i = 0; i < frames->count; i++)
        id = intern(sizes, id, frames->items[i]);
    struct pk_size_node *node = &sizes->nodes.items[id];
    pk_add_to(&node->bytes, bytes);
    node->has_size = true;
}

uint64_t pk_code_sizes_find(const struct pk_code_sizes *sizes, const pk_size_frames *frames)
{
    if (!sizes->nodes.count)
        return 0;
    const struct pk_size_node *nodes = sizes->nodes.items, *best = NULL;
    uint32_t last = ROOT;
    for (size_t i = 0; i < frames->count; i++) {
        struct pk_size_node wanted = {.key = {frames->items[i], last}};
        uint32_t id = pk_table_find(&sizes->nodes, &wanted.key);
        if (id == PK_NONE)
            break;
        last = id;
        best = nodes[id].has_size ? &nodes[id] : best;
    }
    if (best)
        return best->bytes;
    /* Every leaf of the trie has a size. */
    while (!nodes[last].has_size)
        last = nodes[last].first_caller;
    return nodes[last].bytes;
}

void pk_code_sizes_fini(struct pk_code_sizes *sizes)
{
    pk_table_fini(&sizes->nodes);
}
