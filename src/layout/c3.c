#include "layout/c3.h"

#include "base/saturate.h"
#include "base/sort.h"

enum { MAX_CHAIN_BYTES = 2 << 20, MAX_THINNING = 8, MAX_CALLS_PER_MAIN_CALL = 10 };

struct callee {
    uint64_t calls;
    struct pk_layout_edge main_call; /* its count is 0 if nothing calls the function */
};

PK_ORDER(most_called_first, struct callee, PK_FALLING(calls));

static struct callee *rank_callees(const struct pk_layout_graph *graph)
{
    struct callee *callees = pk_alloc_zeroed(graph->nodes.count, sizeof *callees);
    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct pk_layout_edge *call = &graph->edges.items[i];
        struct callee *callee = &callees[call->to];
        pk_add_to(&callee->calls, call->count);
        if (call->count > callee->main_call.count)
            callee->main_call = *call;
    }
    pk_sort(callees, graph->nodes.count, sizeof *callees, most_called_first);
    return callees;
}

static bool may_append(const struct pk_layout_chain *caller, const struct pk_layout_chain *callee)
{
    uint64_t size = caller->size + callee->size;
    return caller != callee && size <= MAX_CHAIN_BYTES &&
           pk_density(pk_saturating_add(caller->samples, callee->samples), size) * MAX_THINNING >=
               pk_density(caller->samples, caller->size);
}

/* The first function of the chain that holds FUNCTION. Shortens the way for the next search. */
static uint32_t find_head(uint32_t *leaders, uint32_t function)
{
    while (leaders[function] != function)
        function = leaders[function] = leaders[leaders[function]];
    return function;
}

uint32_t *pk_c3_order(const struct pk_layout_graph *graph)
{
    size_t count = graph->nodes.count;
    struct pk_layout_chain *chains = pk_layout_chains_new(graph);
    struct callee *callees = rank_callees(graph);
    uint32_t *leaders = pk_alloc(count, sizeof *leaders); /* each is earlier in the same chain */
    for (uint32_t i = 0; i < count; i++)
        leaders[i] = i;
    for (size_t i = 0; i < count && callees[i].calls; i++) {
        /* Each function is appended at most once, so the callee still heads its chain. */
        struct pk_layout_edge call = callees[i].main_call;
        uint32_t head = find_head(leaders, call.from);
        if (pk_saturating_multiply(call.count, MAX_CALLS_PER_MAIN_CALL) >= callees[i].calls &&
            may_append(&chains[head], &chains[call.to])) {
            pk_layout_chain_append(&chains[head], &chains[call.to]);
            leaders[call.to] = head;
        }
    }
    free(leaders);
    free(callees);
    return pk_layout_chains_finish(chains, count, PK_NONE);
}
