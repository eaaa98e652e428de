#include "sampleprof/query/stack_tree.h"

#include "base/parallel.h"

/* Something that belongs to a node: one side's body, or, with no body, a context of either side. */
struct member {
    const struct pk_body *body;
    pk_name name;
    union {
        enum pk_side side;
        pk_context context;
    };
};

struct building {
    struct pk_stack_tree part; /* has only nodes, line counts and height */
    const struct pk_contexts *contexts;
    const struct pk_function_pair *matches;
    struct pk_callees callees;
    /* Those of the current node and its siblings follow those of the nodes above. */
    PK_VECTOR(struct member) members;
    struct pk_unpacker unpacker; /* has the trees below the current outermost node */
};

static void push_contexts(struct building *building, pk_context first)
{
    for (pk_context context = first; context != PK_NONE; context = building->callees.next[context])
        *pk_vector_add(&building->members) = (struct member){
            .name = pk_context_frame(building->contexts, context)->name, .context = context};
}

static void take_body(struct building *building, struct pk_tree_frame *node,
                      const struct pk_body *body, enum pk_side side)
{
    for (size_t i = 0; i < body->line_count; i++)
        pk_add_to(&node->self[side], body->lines[i].count);
    for (size_t i = 0; i < body->inlinee_count; i++) {
        const struct pk_body *inlinee = &body->inlinees[i];
        if (!pk_is_duplicate(inlinee) && (inlinee->line_count || inlinee->inlinee_count))
            *pk_vector_add(&building->members) =
                (struct member){.body = inlinee, .name = inlinee->name, .side = side};
    }
}

/* Adds MEMBER's own samples to NODE, and pushes what it calls. */
static void take_member(struct building *building, struct pk_tree_frame *node, struct member member)
{
    if (member.body) {
        take_body(building, node, member.body, member.side);
        return;
    }
    for (enum pk_side side = 0; side < PK_SIDES; side++) {
        const struct pk_function *function = building->matches[member.context].sides[side];
        if (!function)
            continue;
        struct pk_body body = pk_unpack_another(&building->unpacker, function);
        take_body(building, node, &body, side);
    }
    push_contexts(building, building->callees.first[member.context]);
}

PK_ORDER(by_name, struct member, PK_RISING(name));

/* Pops the members from FIRST on, makes a node of each name, and adds their counts to SUMS. */
static void add_siblings(struct building *building, size_t first, uint32_t depth, uint64_t *sums)
{
    struct pk_stack_tree *stacks = &building->part;
    size_t end = building->members.count;
    if (end - first > 1)
        pk_sort(building->members.items + first, end - first, sizeof(struct member), by_name);
    for (size_t next = first; next < end;) {
        if (depth == 0)
            pk_arena_clear(&building->unpacker.store.arena);
        struct pk_tree_frame node = {.name = building->members.items[next].name, .depth = depth};
        for (; next < end && building->members.items[next].name == node.name; next++)
            take_member(building, &node, building->members.items[next]);
        memcpy(node.inclusive, node.self, sizeof node.inclusive);

        stacks->height = PK_MAX(stacks->height, depth + 1);
        size_t place = stacks->nodes.count;
        *pk_vector_add(&stacks->nodes) = node;
        add_siblings(building, end, depth + 1, node.inclusive);
        stacks->nodes.items[place] = node;
        if (!node.inclusive[PK_OLD] && !node.inclusive[PK_NEW])
            stacks->nodes.count = place;
        for (int side = 0; side < PK_SIDES; side++)
            pk_add_to(&sums[side], node.inclusive[side]);
    }
    building->members.count = first;
}

/* The threads each take a few outermost frames, which are in name order. */
enum { PIECE_FRAMES = 16, MOST_SLOTS = 32 };

struct assembly {
    struct pk_stack_tree *stacks;
    const struct member *outermost;
    size_t count;
    struct building *buildings; /* by slot */
};

static void build_piece(void *context, size_t piece, unsigned slot, unsigned worker PK_UNUSED)
{
    const struct assembly *assembly = context;
    struct building *building = &assembly->buildings[slot];
    size_t first = piece * PIECE_FRAMES;
    pk_vector_append(&building->members, assembly->outermost + first,
                     PK_MIN(assembly->count - first, (size_t)PIECE_FRAMES));
    building->part.nodes.count = 0;
    add_siblings(building, 0, 0, building->part.line_counts);
}

static void append_piece(void *context, size_t piece PK_UNUSED, unsigned slot)
{
    const struct assembly *assembly = context;
    const struct pk_stack_tree *part = &assembly->buildings[slot].part;
    pk_vector_append(&assembly->stacks->nodes, part->nodes.items, part->nodes.count);
}

/* A guess that is seldom too small. Memory that stays untouched is free. */
static size_t likely_nodes(const struct pk_profile *profile)
{
    enum { BYTES_PER_NODE = 24 };
    size_t bytes = 0;
    for (size_t i = 0; i < profile->functions.count; i++)
        bytes += profile->functions.items[i].packed_size;
    return profile->contexts.frames.count +
           (profile->flags & PK_CONTEXTS ? 0 : bytes / BYTES_PER_NODE);
}

struct pk_stack_tree pk_stack_tree_of(const struct pk_profile *old, const struct pk_profile *new,
                                      const char *const *paths)
{
    struct pk_stack_tree stacks = {
        .names = &new->names, .paths = paths, .has_old = old, .threads = new->threads};
    struct pk_function_pair *matches = pk_match_functions(old, new);
    struct building model = {.contexts = &new->contexts, matches, pk_callees_of(&new->contexts)};
    struct pk_pipeline stages = {build_piece, append_piece,
                                 .slots = PK_MIN(2 * new->threads, (unsigned)MOST_SLOTS)};
    struct assembly assembly = {&stacks, .buildings = pk_alloc(stages.slots, sizeof model)};
    for (unsigned slot = 0; slot < stages.slots; slot++)
        assembly.buildings[slot] = model;
    push_contexts(&model, model.callees.outermost);
    assembly.outermost = model.members.items;
    assembly.count = model.members.count;
    pk_vector_reserve(&stacks.nodes, likely_nodes(new));
    pk_parallel_in_order(new->threads, (assembly.count + PIECE_FRAMES - 1) / PIECE_FRAMES, &stages,
                         &assembly);

    for (struct building *building = assembly.buildings;
         building < assembly.buildings + stages.slots; building++) {
        for (int side = 0; side < PK_SIDES; side++)
            pk_add_to(&stacks.line_counts[side], building->part.line_counts[side]);
        stacks.height = PK_MAX(stacks.height, building->part.height);
        pk_stack_tree_fini(&building->part);
        pk_vector_fini(&building->members);
        pk_unpacker_fini(&building->unpacker);
    }
    free(assembly.buildings);
    pk_vector_fini(&model.members);
    pk_callees_fini(&model.callees);
    free(matches);
    return stacks;
}

void pk_stack_tree_fini(struct pk_stack_tree *stacks)
{
    pk_vector_fini(&stacks->nodes);
}

struct demangling {
    const struct pk_speller *speller;
    const bool *used; /* by name */
};

static void demangle_names(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    const struct demangling *demangling = context;
    for (size_t name = first; name < end; name++)
        if (demangling->used[name])
            pk_spelling(demangling->speller, (pk_name)name);
}

struct pk_speller pk_stack_tree_speller(const struct pk_stack_tree *stacks, bool demangle)
{
    enum { BATCH = 64 };
    struct pk_speller speller = pk_printable_speller(stacks->names, demangle);
    if (!demangle)
        return speller;
    size_t count = pk_names_count(stacks->names);
    bool *used = pk_alloc_zeroed(count, sizeof *used);
    for (size_t i = 0; i < stacks->nodes.count; i++)
        used[stacks->nodes.items[i].name] = true;
    pk_parallel_ranges(stacks->threads, count, BATCH, demangle_names,
                       &(struct demangling){&speller, used});
    free(used);
    return speller;
}
