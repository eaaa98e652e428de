/* Any bytes as the section .llvm_bb_addr_map, laid out by branches between its blocks. */
#include "layout/plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input's bytes also choose the blocks of each trace. */
static void make_up_traces(struct pk_flow *flow, const struct pk_block_map *map,
                           const uint8_t *data, size_t size)
{
    const struct pk_mapped_block *blocks = map->blocks.items;
    for (size_t i = 0; map->blocks.count && i + 3 < size; i++)
        pk_counts_add(&flow->traces, blocks[data[i] % map->blocks.count].end - 1,
                      blocks[data[i + 1] % map->blocks.count].start,
                      blocks[data[i + 2] % map->blocks.count].end - 1, 1U + data[i + 3]);
    pk_counts_sort(&flow->traces);
}

static void lay_out(const struct pk_block_map *map, const struct pk_flow *flow)
{
    struct pk_block_counts counts;
    pk_count_blocks(&counts, map, &(struct pk_binary){.machine = PK_X86_64}, flow);
    pk_layout_plan plan = {0};
    pk_plan_layout(&plan, map, &counts);
    for (size_t i = 0; i < plan.count; i++)
        if (!plan.items[i].hot.count)
            abort();
    pk_layout_plan_fini(&plan);
    pk_block_counts_fini(&counts);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pk_block_map map = {0};
    struct pk_flow flow = {0};
    struct pk_error *error =
        pk_block_map_decode(&map, (struct pk_text){(const char *)data, size}, "input");
    if (!error) {
        make_up_traces(&flow, &map, data, size);
        lay_out(&map, &flow);
    }
    pk_error_free(error);
    pk_flow_fini(&flow);
    pk_block_map_fini(&map);
    return 0;
}
