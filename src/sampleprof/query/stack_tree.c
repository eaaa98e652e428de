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
    struct pk_stack_tree *stacks;
    const struct pk_contexts *contexts;
    struct pk_function_pair *matches;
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
    struct pk_stack_tree *stacks = building->stacks;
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

struct pk_stack_tree pk_stack_tree_of(const struct pk_profile *old, const struct pk_profile *new,
                                      const char *const *paths)
{
    struct pk_stack_tree stacks = {
        .names = &new->names, .paths = paths, .has_old = old, .threads = new->threads};
    struct building building = {&stacks, &new->contexts, pk_match_functions(old, new),
                                .callees = pk_callees_of(&new->contexts)};
    push_contexts(&building, building.callees.outermost);
    add_siblings(&building, 0, 0, stacks.line_counts);
    pk_vector_fini(&building.members);
    pk_unpacker_fini(&building.unpacker);
    pk_callees_fini(&building.callees);
    free(building.matches);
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

static void demangle_name(void *context, size_t name, unsigned worker PK_UNUSED)
{
    const struct demangling *demangling = context;
    if (demangling->used[name])
        pk_spelling(demangling->speller, (pk_name)name);
}

struct pk_speller pk_stack_tree_speller(const struct pk_stack_tree *stacks, bool demangle)
{
    struct pk_speller speller = pk_printable_speller(stacks->names, demangle);
    if (!demangle)
        return speller;
    size_t count = pk_names_count(stacks->names);
    bool *used = pk_alloc_zeroed(count, sizeof *used);
    for (size_t i = 0; i < stacks->nodes.count; i++)
        used[stacks->nodes.items[i].name] = true;
    pk_parallel_each(stacks->threads, count, demangle_name, &(struct demangling){&speller, used});
    free(used);
    return speller;
}
