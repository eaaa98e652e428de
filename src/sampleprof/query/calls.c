#include "sampleprof/query/calls.h"

#include "base/sort.h"
#include "pattern/search.h"
#include "sampleprof/model/visit.h"

struct function {
    bool is_used;
    uint32_t node; /* from 1; 0 if the patterns do not match it */
    uint64_t total;
    uint64_t own_total; /* without its inlinees, so that no two functions share a sample */
};

struct graph {
    const struct pk_profile *profile;
    struct function *functions; /* by name */
    pk_call_nodes *nodes;
};

static void note_functions(void *context, struct pk_body *body)
{
    struct function *functions = context;
    functions[body->name].is_used = true;
    pk_add_to(&functions[body->name].total, body->total);
    pk_add_to(&functions[body->name].own_total, pk_body_own_total(body));
    for (size_t i = 0; i < body->target_count; i++)
        functions[body->targets[i].name].is_used = true;
}

static struct pk_error *search_names(void *context, struct pk_pattern_set *set)
{
    const struct graph *graph = context;
    struct pk_search search;
    pk_search_init(&search, set, &graph->profile->names, NULL, graph->profile->threads);
    for (pk_name name = 0; name < pk_names_count(&graph->profile->names); name++) {
        struct function *function = &graph->functions[name];
        if (!function->is_used)
            continue;
        pk_test_function(search.testers, name);
        if (pk_credit_match(search.testers, PK_SUBJECT_KEYS, function->own_total) && !set->trial) {
            *pk_vector_add(graph->nodes) =
                (struct pk_call_node){.name = name, .total = function->total};
            function->node = (uint32_t)graph->nodes->count;
        }
    }
    return pk_search_fini(&search);
}

static void add_neighbour(const struct graph *graph, pk_name function, enum pk_relation relation,
                          struct pk_neighbour neighbour)
{
    uint32_t node = graph->functions[function].node;
    if (node)
        *pk_vector_add(&graph->nodes->items[node - 1].neighbours[relation]) = neighbour;
}

static void add_call(const struct graph *graph, pk_name caller, pk_name callee, uint64_t count)
{
    add_neighbour(graph, callee, PK_CALLED_FROM, (struct pk_neighbour){caller, count});
    add_neighbour(graph, caller, PK_CALLS, (struct pk_neighbour){callee, count});
}

static void add_inlining(const struct graph *graph, pk_name caller, pk_name callee, uint64_t total)
{
    add_neighbour(graph, callee, PK_INLINED_INTO, (struct pk_neighbour){caller, total});
    add_neighbour(graph, caller, PK_INLINES, (struct pk_neighbour){callee, total});
}

static void add_edges(void *graph, struct pk_body *body)
{
    for (size_t i = 0; i < body->target_count; i++)
        add_call(graph, body->name, body->targets[i].name, body->targets[i].count);
    for (size_t i = 0; i < body->inlinee_count; i++)
        add_inlining(graph, body->name, body->inlinees[i].name, body->inlinees[i].total);
}

struct listing {
    const struct pk_contexts *contexts;
    struct pk_callees callees;
    bool *is_listed;
};

static void find_listed_calls(void *context, struct pk_visit *visit)
{
    const struct listing *listing = context;
    for (pk_context callee = listing->callees.first[visit->function->context]; callee != PK_NONE;
         callee = listing->callees.next[callee]) {
        const struct pk_frame *frame = pk_context_frame(listing->contexts, callee);
        listing->is_listed[callee] =
            pk_body_find_target(pk_visited_body(visit), frame->site, frame->name);
    }
}

bool *pk_listed_calls(const struct pk_profile *profile)
{
    struct listing listing = {&profile->contexts, pk_callees_of(&profile->contexts),
                              pk_alloc_zeroed(profile->contexts.frames.count, sizeof(bool))};
    pk_profile_visit(profile, find_listed_calls, &listing);
    pk_callees_fini(&listing.callees);
    return listing.is_listed;
}

/* Callees come first, so that an inlined context has the totals of those inlined into it. */
static void add_context_edges(const struct graph *graph)
{
    const struct pk_profile *profile = graph->profile;
    size_t count = profile->contexts.frames.count;
    struct {
        const struct pk_function *record;
        uint64_t inlined;
    } *contexts = pk_alloc_zeroed(count, sizeof *contexts);
    bool *is_listed = pk_listed_calls(profile);
    for (size_t i = 0; i < profile->functions.count; i++)
        contexts[profile->functions.items[i].context].record = &profile->functions.items[i];
    for (pk_context id = (pk_context)count; id-- > 0;) {
        const struct pk_frame *frame = pk_context_frame(&profile->contexts, id);
        const struct pk_function *record = contexts[id].record;
        if (!record || frame->parent == PK_NONE)
            continue;
        pk_name caller = pk_context_frame(&profile->contexts, frame->parent)->name;
        if (record->attributes & PK_WAS_INLINED) {
            uint64_t total = pk_saturating_add(record->total, contexts[id].inlined);
            uint64_t *inlined = &contexts[frame->parent].inlined;
            pk_add_to(inlined, total);
            add_inlining(graph, caller, frame->name, total);
        } else if (!is_listed[id]) {
            add_call(graph, caller, frame->name, record->head);
        }
    }
    free(is_listed);
    free(contexts);
}

PK_ORDER(by_name, struct pk_neighbour, PK_RISING(name));
PK_ORDER(heavier_neighbour_first, struct pk_neighbour, PK_FALLING(weight));

/* Returns how many are left. */
static size_t sum_by_name(struct pk_neighbour *neighbours, size_t count)
{
    pk_sort(neighbours, count, sizeof *neighbours, by_name);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept && neighbours[kept - 1].name == neighbours[i].name)
            pk_add_to(&neighbours[kept - 1].weight, neighbours[i].weight);
        else
            neighbours[kept++] = neighbours[i];
    }
    pk_sort(neighbours, kept, sizeof *neighbours, heavier_neighbour_first);
    return kept;
}

PK_ORDER(heavier_node_first, struct pk_call_node, PK_FALLING(total));

static void connect_nodes(struct graph *graph)
{
    pk_profile_walk(graph->profile, PK_WITHOUT_DUPLICATES, add_edges, graph);
    if (graph->profile->flags & PK_CONTEXTS)
        add_context_edges(graph);
    for (size_t i = 0; i < graph->nodes->count; i++) {
        struct pk_call_node *node = &graph->nodes->items[i];
        for (int relation = 0; relation < PK_RELATIONS; relation++)
            node->neighbours[relation].count =
                sum_by_name(node->neighbours[relation].items, node->neighbours[relation].count);
    }
    pk_sort(graph->nodes->items, graph->nodes->count, sizeof *graph->nodes->items,
            heavier_node_first);
}

/* A caller may have no record of its own. */
static void note_callers(const struct graph *graph, pk_context context)
{
    const struct pk_contexts *contexts = &graph->profile->contexts;
    for (; context != PK_NONE; context = pk_context_frame(contexts, context)->parent)
        graph->functions[pk_context_frame(contexts, context)->name].is_used = true;
}

struct pk_error *pk_find_calls(pk_call_nodes *nodes, const struct pk_profile *profile,
                               struct pk_filter *filter)
{
    struct graph graph = {
        profile, pk_alloc_zeroed(pk_names_count(&profile->names), sizeof *graph.functions), nodes};
    pk_profile_walk(profile, PK_WITHOUT_DUPLICATES, note_functions, graph.functions);
    for (size_t i = 0; i < profile->functions.count; i++)
        note_callers(&graph, profile->functions.items[i].context);
    struct pk_filterable subject = {.profile = &graph,
                                    .names = &profile->names,
                                    .weight = pk_profile_total(profile),
                                    .measure = "the total",
                                    .search = search_names};
    struct pk_error *error = pk_filter_apply(filter, &subject);
    if (!error)
        connect_nodes(&graph);
    free(graph.functions);
    return error;
}

void pk_call_nodes_fini(pk_call_nodes *nodes)
{
    for (size_t i = 0; i < nodes->count; i++)
        for (int relation = 0; relation < PK_RELATIONS; relation++)
            pk_vector_fini(&nodes->items[i].neighbours[relation]);
    pk_vector_fini(nodes);
}
