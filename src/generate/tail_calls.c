#include "generate/tail_calls.h"

#include "base/sort.h"

enum { MANY = 2, MAX_HIDDEN_CALLS = 256 };

/* A sampled call, whose source is its instruction, or a jump, whose source is its function. */
struct edge {
    uint64_t source;
    uint64_t address;
    pk_insn insn;
    pk_name target;
};

typedef PK_VECTOR(struct edge) edge_vector;

/* What one search knows of a function. */
struct visit {
    uint32_t search;
    unsigned ways; /* to the goal, up to MANY; 0 while they are being counted */
    const struct edge *onward;
};

struct pk_tail_calls {
    const struct pk_program *program;
    uint64_t max_depth;
    edge_vector calls, jumps;
    struct visit *visits; /* by function */
    uint32_t search;
    PK_VECTOR(pk_insn) found;
};

PK_ORDER(compare_edges, struct edge,
         PK_THEN(PK_RISING(source), PK_THEN(PK_RISING(address), PK_RISING(target))));

static void sort_distinct(edge_vector *edges)
{
    edges->count =
        pk_sort_distinct(edges->items, edges->count, sizeof *edges->items, compare_edges);
}

struct pk_tail_calls *pk_tail_calls_new(const struct pk_program *program,
                                        const pk_stack_count_vector *calls, uint64_t max_depth)
{
    struct pk_tail_calls *graph = pk_alloc_zeroed(1, sizeof *graph);
    graph->program = program;
    graph->max_depth = PK_MIN(max_depth, (uint64_t)MAX_HIDDEN_CALLS);
    graph->visits = pk_alloc_zeroed(pk_names_count(&program->functions), sizeof *graph->visits);
    for (size_t i = 0; i < calls->count; i++) {
        pk_insn from = calls->items[i].insns.first;
        if (from == PK_NONE)
            continue;
        pk_name source = pk_insn_fragment(program, from)->function;
        struct edge edge = {from, program->instructions.items[from].address, from,
                            pk_insn_fragment(program, calls->items[i].insns.last)->function};
        if (pk_insn_kind(program, from) == PK_INSTRUCTION_CALL) {
            *pk_vector_add(&graph->calls) = edge;
        } else if (pk_insn_kind(program, from) == PK_INSTRUCTION_JUMP && source != edge.target) {
            edge.source = source;
            *pk_vector_add(&graph->jumps) = edge;
        }
    }
    sort_distinct(&graph->calls);
    sort_distinct(&graph->jumps);
    return graph;
}

void pk_tail_calls_free(struct pk_tail_calls *graph)
{
    if (!graph)
        return;
    pk_vector_fini(&graph->calls);
    pk_vector_fini(&graph->jumps);
    pk_vector_fini(&graph->found);
    free(graph->visits);
    free(graph);
}

static unsigned ways_from(struct pk_tail_calls *graph, pk_name function, pk_name goal,
                          unsigned depth);

/* Counts the ways to GOAL over the edges from SOURCE. *ONWARD gets the first edge of one way. */
static unsigned ways_through(struct pk_tail_calls *graph, const edge_vector *edges, uint64_t source,
                             pk_name goal, unsigned depth, const struct edge **onward)
{
    unsigned ways = 0;
    for (size_t i = pk_count_up_to(edges, source); i-- && edges->items[i].source == source;) {
        unsigned more = ways_from(graph, edges->items[i].target, goal, depth);
        if (more)
            *onward = &edges->items[i];
        ways += more;
    }
    return PK_MIN(ways, (unsigned)MANY);
}

static unsigned ways_from(struct pk_tail_calls *graph, pk_name function, pk_name goal,
                          unsigned depth)
{
    if (function == goal)
        return 1;
    struct visit *visit = &graph->visits[function];
    if (visit->search != graph->search && depth < graph->max_depth) {
        *visit = (struct visit){.search = graph->search};
        visit->ways = ways_through(graph, &graph->jumps, function, goal, depth + 1, &visit->onward);
    }
    return visit->search == graph->search ? visit->ways : 0;
}

struct pk_hidden_calls pk_find_hidden_calls(struct pk_tail_calls *graph, pk_insn call, pk_insn goal)
{
    pk_name function = pk_insn_fragment(graph->program, goal)->function;
    const struct edge *edge = NULL;
    graph->search++;
    graph->found.count = 0;
    if (ways_through(graph, &graph->calls, call, function, 0, &edge) == 1) {
        while (edge && edge->target != function) {
            edge = graph->visits[edge->target].onward;
            *pk_vector_add(&graph->found) = edge->insn;
        }
    }
    return (struct pk_hidden_calls){graph->found.items, graph->found.count};
}
