/* Each order here is worked out by hand from the rules in layout/ext_tsp.h and layout/c3.h. */
#include "unit.h"

#include "base/buffer.h"
#include "layout/c3.h"
#include "layout/ext_tsp.h"

typedef uint32_t *order_fn(const struct pk_layout_graph *graph);

/* Nodes are the letters from A. */
#define EDGE(from, to, times)                                                                      \
    {                                                                                              \
        (from) - 'A', (to) - 'A', .count = (times)                                                 \
    }
#define EDGES(...)                                                                                 \
    (const struct pk_layout_edge[])                                                                \
    {                                                                                              \
        __VA_ARGS__,                                                                               \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }
#define NODES(...)                                                                                 \
    (const struct pk_layout_node[])                                                                \
    {                                                                                              \
        __VA_ARGS__,                                                                               \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }

static struct pk_layout_graph graph_of(const struct pk_layout_node *nodes,
                                       const struct pk_layout_edge *edges)
{
    struct pk_layout_graph graph = {0};
    for (; nodes->size; nodes++)
        *pk_vector_add(&graph.nodes) = *nodes;
    for (; edges->count; edges++)
        *pk_vector_add(&graph.edges) = *edges;
    pk_layout_graph_seal(&graph);
    return graph;
}

static void assert_order(order_fn *find_order, const struct pk_layout_node *nodes,
                         const struct pk_layout_edge *edges, const char *want)
{
    struct pk_layout_graph graph = graph_of(nodes, edges);
    uint32_t *order = find_order(&graph);
    struct pk_buffer got = {0};
    for (size_t i = 0; i < graph.nodes.count; i++)
        pk_put_char(&got, (char)('A' + order[i]));
    assert_string_equal(pk_buffer_string(&got), want);
    pk_buffer_fini(&got);
    free(order);
    pk_layout_graph_fini(&graph);
}

TEST(sealing_sums_equal_edges_and_drops_loops)
{
    struct pk_layout_graph graph =
        graph_of(NODES({1, 1}, {1, 1}),
                 EDGES(EDGE('B', 'A', 1), EDGE('A', 'B', 2), EDGE('B', 'B', 9), EDGE('A', 'B', 3)));
    assert_int_equal(graph.edges.count, 2);
    assert_int_equal(graph.edges.items[0].count, 5);
    assert_int_equal(graph.edges.items[1].count, 1);
    pk_layout_graph_fini(&graph);
}

TEST(the_likely_side_of_a_diamond_falls_through)
{
    assert_order(
        pk_ext_tsp_order, NODES({8, 100}, {8, 10}, {8, 90}, {8, 100}),
        EDGES(EDGE('A', 'B', 10), EDGE('A', 'C', 90), EDGE('B', 'D', 10), EDGE('C', 'D', 90)),
        "ACDB");
}

TEST(a_chain_is_cut_where_two_lighter_jumps_beat_a_heavy_one)
{
    const struct pk_layout_node *nodes = NODES({8, 100}, {8, 40}, {8, 100});
    assert_order(pk_ext_tsp_order, nodes,
                 EDGES(EDGE('A', 'B', 40), EDGE('B', 'C', 40), EDGE('A', 'C', 60)), "ABC");
    assert_order(pk_ext_tsp_order, nodes,
                 EDGES(EDGE('A', 'B', 20), EDGE('B', 'C', 20), EDGE('A', 'C', 80)), "ACB");
}

TEST(the_entry_stays_first_though_a_hotter_jump_leads_to_it)
{
    assert_order(pk_ext_tsp_order, NODES({8, 1}, {8, 1000}),
                 EDGES(EDGE('B', 'A', 1000), EDGE('A', 'B', 1)), "AB");
}

TEST(an_indirect_jump_gains_nothing_by_falling_through)
{
    assert_order(pk_ext_tsp_order, NODES({8, 1}, {8, 1}, {8, 1}),
                 EDGES({0, 1, 90, .is_indirect = true}, EDGE('A', 'C', 50)), "ACB");
}

TEST(blocks_without_jumps_follow_by_density)
{
    assert_order(pk_ext_tsp_order, NODES({8, 1}, {100, 500}, {10, 100}, {8, 0}), EDGES({0}),
                 "ACBD");
}

/* The blocks are numbered out of order, and each also jumps to one other now and then. */
TEST(the_hot_path_through_ten_thousand_blocks_is_found)
{
    enum { BLOCKS = 10000, STRIDE = 7919 };
    struct pk_layout_graph graph = {0};
    for (uint32_t i = 0; i < BLOCKS; i++) {
        *pk_vector_add(&graph.nodes) = (struct pk_layout_node){8 + i % 40, 1000};
        *pk_vector_add(&graph.edges) = (struct pk_layout_edge){i, i * i % BLOCKS, .count = 3};
        if ((i + STRIDE) % BLOCKS)
            *pk_vector_add(&graph.edges) =
                (struct pk_layout_edge){i, (i + STRIDE) % BLOCKS, .count = 1000 + i % 97};
    }
    pk_layout_graph_seal(&graph);
    uint32_t *order = pk_ext_tsp_order(&graph);
    for (uint32_t i = 0; i < BLOCKS; i++)
        assert_int_equal(order[i], i * STRIDE % BLOCKS);
    free(order);
    pk_layout_graph_fini(&graph);
}

TEST(a_function_follows_its_main_caller)
{
    /* main, parse, lex and print */
    assert_order(
        pk_c3_order, NODES({64, 900}, {64, 900}, {64, 900}, {64, 900}),
        EDGES(EDGE('A', 'B', 10), EDGE('B', 'C', 900), EDGE('A', 'D', 40), EDGE('D', 'C', 5)),
        "ADBC");
}

TEST(a_cycle_of_calls_is_broken_at_its_least_called_function)
{
    assert_order(pk_c3_order, NODES({64, 9}, {64, 9}, {64, 9}),
                 EDGES(EDGE('A', 'B', 5), EDGE('B', 'C', 9), EDGE('C', 'A', 7)), "BCA");
}

/* In each graph, B would lie between A and C if it had joined A. */
TEST(a_callee_stays_apart_if_it_is_too_thin_or_too_large)
{
    const struct pk_layout_edge *call = EDGES(EDGE('A', 'B', 1));
    assert_order(pk_c3_order, NODES({10, 1000}, {70, 0}, {10, 10}), call, "ABC");
    assert_order(pk_c3_order, NODES({10, 1000}, {71, 0}, {10, 10}), call, "ACB");
    assert_order(pk_c3_order, NODES({10, 1000}, {2 << 20, 40 << 20}, {10, 500}), call, "ACB");
}

TEST(a_callee_stays_apart_if_no_caller_makes_a_tenth_of_its_calls)
{
    enum { CALLERS = 11 };
    struct pk_layout_node nodes[CALLERS + 2] = {{8, 1000}};
    struct pk_layout_edge edges[CALLERS + 1] = {0};
    for (uint32_t i = 1; i <= CALLERS; i++) {
        nodes[i] = (struct pk_layout_node){8, 100 - i};
        edges[i - 1] = (struct pk_layout_edge){i, 0, .count = 1};
    }
    assert_order(pk_c3_order, nodes, edges, "ABCDEFGHIJKL");
    edges[CALLERS - 1].count = 0;
    assert_order(pk_c3_order, nodes, edges, "BACDEFGHIJKL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sealing_sums_equal_edges_and_drops_loops),
        cmocka_unit_test(the_likely_side_of_a_diamond_falls_through),
        cmocka_unit_test(a_chain_is_cut_where_two_lighter_jumps_beat_a_heavy_one),
        cmocka_unit_test(the_entry_stays_first_though_a_hotter_jump_leads_to_it),
        cmocka_unit_test(an_indirect_jump_gains_nothing_by_falling_through),
        cmocka_unit_test(blocks_without_jumps_follow_by_density),
        cmocka_unit_test(the_hot_path_through_ten_thousand_blocks_is_found),
        cmocka_unit_test(a_function_follows_its_main_caller),
        cmocka_unit_test(a_cycle_of_calls_is_broken_at_its_least_called_function),
        cmocka_unit_test(a_callee_stays_apart_if_it_is_too_thin_or_too_large),
        cmocka_unit_test(a_callee_stays_apart_if_no_caller_makes_a_tenth_of_its_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
