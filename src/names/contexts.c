#include "names/contexts.h"

static uint32_t hash_of(struct pk_frame frame)
{
    return (uint32_t)pk_hash_pair(frame.site, (uint64_t)frame.parent << 32 | frame.name);
}

pk_context pk_contexts_find(struct pk_contexts *contexts, pk_context parent, pk_loc site,
                            pk_name name)
{
    const struct pk_frame *frames = contexts->frames.items;
    if (contexts->index.count < contexts->frames.count)
        pk_index_reserve(&contexts->index, contexts->frames.count);
    for (size_t i = contexts->index.count; i < contexts->frames.count; i++)
        pk_index_add(&contexts->index, hash_of(frames[i]), (pk_context)i);
    struct pk_lookup lookup =
        pk_index_lookup(&contexts->index, hash_of((struct pk_frame){site, parent, name}));
    for (pk_context id; pk_lookup_next(&lookup, &id);)
        if (frames[id].name == name && frames[id].parent == parent && frames[id].site == site)
            return id;
    return PK_NONE;
}

pk_context pk_contexts_add(struct pk_contexts *contexts, pk_context parent, pk_loc site,
                           pk_name name)
{
    struct pk_frame frame = {site, parent, name};
    *pk_vector_add(&contexts->frames) = frame;
    if (contexts->index.slots)
        pk_index_prefetch(&contexts->index, hash_of(frame)); /* for when it catches up */
    return (pk_context)contexts->frames.count - 1;
}

pk_context pk_contexts_intern(struct pk_contexts *contexts, pk_context parent, pk_loc site,
                              pk_name name)
{
    /* The newest frame has no children yet. */
    bool is_new = parent != PK_NONE && parent + (size_t)1 == contexts->frames.count;
    pk_context context = is_new ? PK_NONE : pk_contexts_find(contexts, parent, site, name);
    return context != PK_NONE ? context : pk_contexts_add(contexts, parent, site, name);
}

pk_context *pk_contexts_import_first(struct pk_contexts *contexts, const struct pk_contexts *other,
                                     size_t count, const pk_name *name_map)
{
    pk_context *map = pk_alloc(count, sizeof *map);
    pk_index_reserve(&contexts->index, count);
    for (size_t i = 0; i < count; i++) {
        struct pk_frame frame = other->frames.items[i];
        pk_context parent = frame.parent == PK_NONE ? PK_NONE : map[frame.parent];
        map[i] = pk_contexts_intern(contexts, parent, frame.site, name_map[frame.name]);
    }
    return map;
}

/* Each frame is the first child of the one before, or follows a sibling of that or above. */
static bool is_sorted(const struct pk_contexts *contexts)
{
    const struct pk_frame *frames = contexts->frames.items;
    for (pk_context id = 1; id < contexts->frames.count; id++) {
        pk_context sibling = id - 1, parent = frames[id].parent;
        if (parent == sibling)
            continue;
        while (sibling != PK_NONE && frames[sibling].parent != parent)
            sibling = frames[sibling].parent;
        if (sibling == PK_NONE || pk_compare_siblings(&frames[sibling], &frames[id]) >= 0)
            return false;
    }
    return true;
}

/* Context order is the trie's preorder, with siblings by call site and then name. */
pk_context *pk_contexts_sort(struct pk_contexts *contexts)
{
    if (is_sorted(contexts))
        return NULL;
    size_t count = contexts->frames.count;
    const struct pk_frame *frames = contexts->frames.items;
    struct pk_sort_key *siblings = pk_alloc(count, sizeof *siblings);
    uint32_t *subtree = pk_alloc_zeroed(count, sizeof *subtree);
    for (size_t i = count; i-- > 0;) {
        siblings[i] = (struct pk_sort_key){frames[i].site, frames[i].name, (uint32_t)i};
        subtree[i]++;
        if (frames[i].parent != PK_NONE)
            subtree[frames[i].parent] += subtree[i];
    }
    pk_sort_keys(siblings, count);

    /* First each frame's distance from its parent's first child, then its place. */
    pk_context *map = pk_alloc(count, sizeof *map);
    uint32_t *placed_below = pk_alloc_zeroed(count + 1, sizeof *placed_below);
    for (size_t i = 0; i < count; i++) {
        pk_context id = siblings[i].index, parent = frames[id].parent;
        uint32_t *placed = &placed_below[parent == PK_NONE ? count : parent];
        map[id] = *placed;
        *placed += subtree[id];
    }
    struct pk_frame *sorted = pk_alloc(contexts->frames.capacity, sizeof *sorted);
    for (size_t i = 0; i < count; i++) {
        struct pk_frame frame = frames[i];
        if (frame.parent != PK_NONE) {
            frame.parent = map[frame.parent];
            map[i] += frame.parent + 1;
        }
        sorted[map[i]] = frame;
    }
    free(placed_below);
    free(subtree);
    free(siblings);
    free(contexts->frames.items);
    contexts->frames.items = sorted;
    pk_index_fini(&contexts->index);
    return map;
}

void pk_contexts_fini(struct pk_contexts *contexts)
{
    pk_vector_fini(&contexts->frames);
    pk_index_fini(&contexts->index);
}

struct pk_callees pk_callees_of(const struct pk_contexts *contexts)
{
    size_t count = contexts->frames.count;
    struct pk_callees callees = {PK_NONE, pk_alloc(count, sizeof(pk_context)),
                                 pk_alloc(count, sizeof(pk_context))};
    for (pk_context context = 0; context < count; context++)
        callees.first[context] = PK_NONE;
    for (pk_context context = (pk_context)count; context-- > 0;) {
        pk_context parent = pk_context_frame(contexts, context)->parent;
        pk_context *first = parent == PK_NONE ? &callees.outermost : &callees.first[parent];
        callees.next[context] = *first;
        *first = context;
    }
    return callees;
}

void pk_callees_fini(struct pk_callees *callees)
{
    free(callees->first);
    free(callees->next);
}
