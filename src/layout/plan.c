#include "layout/plan.h"

#include "base/table.h"
#include "layout/c3.h"
#include "layout/ext_tsp.h"

/* The hot part of one function. */
struct hot_part {
    struct pk_layout_graph graph;
    PK_TABLE(struct hot_block { uint64_t key; }) ids; /* the compiler's, by node */
};

struct planner {
    const struct pk_block_map *map;
    const struct pk_block_counts *counts;
    size_t next_jump; /* the jumps are sorted, so each function's follow the last one's */
};

static uint32_t node_of(const struct hot_part *part, const struct pk_mapped_block *block)
{
    return pk_table_find(&part->ids, &(uint64_t){block->id});
}

/* The copies of a cloned block make one node. */
static void add_block(struct hot_part *part, const struct pk_mapped_block *block,
                      uint64_t executions)
{
    uint64_t size = PK_MAX(block->end - block->start, (uint64_t)1);
    uint32_t node = node_of(part, block);
    if (node == PK_NONE) {
        node = pk_table_add(&part->ids, (struct hot_block){block->id});
        *pk_vector_add(&part->graph.nodes) = (struct pk_layout_node){.size = size};
    }
    uint64_t *samples = &pk_vector_at(&part->graph.nodes, node)->samples;
    pk_add_to(samples, pk_saturating_multiply(executions, size));
}

/*
 * The entry is always hot. So are all landing pads if one is: the unwinder needs them in one
 * section, and clang would move them all to a third.
 */
static void add_blocks(struct hot_part *part, const struct pk_mapped_block *blocks,
                       const uint64_t *executions, size_t count)
{
    uint32_t hot_flags = 0;
    for (size_t i = 0; i < count; i++)
        hot_flags |= executions[i] ? blocks[i].flags : 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || executions[i] || blocks[i].flags & hot_flags & PK_BLOCK_IS_LANDING_PAD)
            add_block(part, &blocks[i], executions[i]);
}

/* Takes the jumps from the blocks before END_BLOCK. */
static void add_jumps(struct hot_part *part, struct planner *planner, size_t end_block)
{
    const struct pk_counts *jumps = &planner->counts->jumps;
    for (; planner->next_jump < jumps->count; planner->next_jump++) {
        const struct pk_count *jump = &jumps->items[planner->next_jump];
        if (jump->key[PK_FROM] >= end_block)
            break;
        const struct pk_mapped_block *from = &planner->map->blocks.items[jump->key[PK_FROM]],
                                     *to = &planner->map->blocks.items[jump->key[PK_TO]];
        *pk_vector_add(&part->graph.edges) =
            (struct pk_layout_edge){node_of(part, from), node_of(part, to), jump->count,
                                    from->flags & PK_BLOCK_JUMPS_INDIRECTLY};
    }
    pk_layout_graph_seal(&part->graph);
}

/* Returns the hot part as a node of the call graph. */
static struct pk_layout_node plan_function(struct pk_planned_function *planned,
                                           struct planner *planner,
                                           struct pk_mapped_function function)
{
    const struct pk_mapped_block *blocks = &planner->map->blocks.items[function.first_block];
    struct hot_part part = {0};
    add_blocks(&part, blocks, &planner->counts->executions[function.first_block],
               function.block_count);
    add_jumps(&part, planner, function.first_block + function.block_count);

    *planned = (struct pk_planned_function){.entry = blocks->start};
    for (size_t i = 0; i < function.block_count; i++)
        planned->has_cold_part |= node_of(&part, &blocks[i]) == PK_NONE;
    struct pk_layout_node whole = {0};
    uint32_t *order = pk_ext_tsp_order(&part.graph);
    for (size_t i = 0; i < part.graph.nodes.count; i++) {
        *pk_vector_add(&planned->hot) = (uint32_t)part.ids.items[order[i]].key;
        whole.size += part.graph.nodes.items[i].size;
        pk_add_to(&whole.samples, part.graph.nodes.items[i].samples);
    }
    free(order);
    pk_table_fini(&part.ids);
    pk_layout_graph_fini(&part.graph);
    return whole;
}

static bool has_run(const struct pk_block_counts *counts, struct pk_mapped_function function)
{
    for (size_t i = 0; i < function.block_count; i++)
        if (counts->executions[function.first_block + i])
            return true;
    return false;
}

void pk_plan_layout(pk_layout_plan *plan, const struct pk_block_map *map,
                    const struct pk_block_counts *counts)
{
    struct planner planner = {.map = map, .counts = counts};
    struct pk_layout_graph calls = {0};
    pk_layout_plan unordered = {0};
    uint32_t *nodes = pk_alloc(map->functions.count, sizeof *nodes); /* of those that have run */
    for (size_t i = 0; i < map->functions.count; i++) {
        nodes[i] = (uint32_t)calls.nodes.count;
        if (has_run(counts, map->functions.items[i]))
            *pk_vector_add(&calls.nodes) =
                plan_function(pk_vector_add(&unordered), &planner, map->functions.items[i]);
    }
    for (size_t i = 0; i < counts->calls.count; i++) {
        const struct pk_count *call = &counts->calls.items[i];
        *pk_vector_add(&calls.edges) = (struct pk_layout_edge){
            nodes[call->key[PK_FROM]], nodes[call->key[PK_TO]], .count = call->count};
    }
    pk_layout_graph_seal(&calls);
    uint32_t *order = pk_c3_order(&calls);
    for (size_t i = 0; i < unordered.count; i++)
        *pk_vector_add(plan) = unordered.items[order[i]];
    free(order);
    free(nodes);
    pk_vector_fini(&unordered);
    pk_layout_graph_fini(&calls);
}

void pk_layout_plan_fini(pk_layout_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        pk_vector_fini(&plan->items[i].hot);
    pk_vector_fini(plan);
}
