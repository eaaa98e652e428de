#include "layout/graph.h"

#include <math.h>

#include "base/saturate.h"
#include "base/sort.h"

PK_ORDER(by_ends, struct pk_layout_edge, PK_THEN(PK_RISING(from), PK_RISING(to)));

void pk_layout_graph_seal(struct pk_layout_graph *graph)
{
    struct pk_layout_edge *edges = graph->edges.items;
    pk_sort(edges, graph->edges.count, sizeof *edges, by_ends);
    size_t kept = 0;
    for (size_t i = 0; i < graph->edges.count; i++) {
        if (edges[i].from == edges[i].to || !edges[i].count)
            continue;
        if (kept && by_ends(&edges[kept - 1], &edges[i]) == 0)
            pk_add_to(&edges[kept - 1].count, edges[i].count);
        else
            edges[kept++] = edges[i];
    }
    graph->edges.count = kept;
}

void pk_layout_graph_fini(struct pk_layout_graph *graph)
{
    pk_vector_fini(&graph->nodes);
    pk_vector_fini(&graph->edges);
}

struct pk_layout_chain *pk_layout_chains_new(const struct pk_layout_graph *graph)
{
    struct pk_layout_chain *chains = pk_alloc(graph->nodes.count, sizeof *chains);
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        const struct pk_layout_node *node = &graph->nodes.items[i];
        assert(node->size);
        chains[i] = (struct pk_layout_chain){.size = node->size, .samples = node->samples};
        *pk_vector_add(&chains[i].nodes) = i;
    }
    return chains;
}

void pk_layout_chain_append(struct pk_layout_chain *chain, struct pk_layout_chain *other)
{
    for (size_t i = 0; i < other->nodes.count; i++)
        *pk_vector_add(&chain->nodes) = other->nodes.items[i];
    chain->size += other->size;
    pk_add_to(&chain->samples, other->samples);
    pk_vector_fini(&other->nodes);
    other->size = other->samples = 0;
}

struct ranked_chain {
    double density;
    struct pk_layout_chain *chain;
};

PK_ORDER(densest_first, struct ranked_chain, PK_FALLING(density));

uint32_t *pk_layout_chains_finish(struct pk_layout_chain *chains, size_t count, uint32_t first)
{
    PK_VECTOR(struct ranked_chain) ranked = {0};
    for (size_t i = 0; i < count; i++)
        if (chains[i].nodes.count)
            *pk_vector_add(&ranked) = (struct ranked_chain){
                i == first ? HUGE_VAL : pk_density(chains[i].samples, chains[i].size), &chains[i]};
    pk_sort(ranked.items, ranked.count, sizeof *ranked.items, densest_first);
    struct pk_layout_chain all = {0};
    pk_vector_reserve(&all.nodes, count + 1);
    for (size_t i = 0; i < ranked.count; i++)
        pk_layout_chain_append(&all, ranked.items[i].chain);
    pk_vector_fini(&ranked);
    free(chains);
    return all.nodes.items;
}
