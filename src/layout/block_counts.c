#include "layout/block_counts.h"

#include "object/instructions.h"

struct counter {
    struct pk_block_counts *counts;
    const struct pk_block_map *map;
    const struct pk_mapped_block *blocks;
    const struct pk_binary *binary;
    uint64_t *least; /* by block: what branches prove, for a block that no range covers */
};

struct trace {
    uint64_t from, to, end, count;
    struct pk_block_place source, target, last; /* of those three addresses */
};

static void reach(const struct counter *counter, uint32_t block, uint64_t count)
{
    counter->least[block] = PK_MAX(counter->least[block], count);
}

static bool can_fall_through(const struct counter *counter, uint32_t first, uint32_t last)
{
    while (first < last && counter->blocks[first].flags & PK_BLOCK_CAN_FALL_THROUGH)
        first++;
    return first == last;
}

static void fall_through(const struct counter *counter, uint32_t first, uint32_t last,
                         uint64_t count)
{
    for (uint32_t block = first; block < last; block++) {
        pk_counts_add(&counter->counts->jumps, block, block + 1, 0, count);
        reach(counter, block, count);
    }
    reach(counter, last, count);
}

/*
 * The block that a jump to the trace's target enters, or PK_NONE if none starts there. Empty blocks
 * share an address with the next. The first is taken, since one that seemed cold would be moved
 * away, and cost two jumps.
 */
static uint32_t entered_block(const struct counter *counter, const struct trace *trace)
{
    uint32_t block = trace->target.block;
    while (block > trace->target.range->first_block &&
           counter->blocks[block - 1].start >= trace->to &&
           can_fall_through(counter, block - 1, block))
        block--;
    return counter->blocks[block].start == trace->to ? block : PK_NONE;
}

/* A call that ends its block returns to the start of the next, and so falls through. */
static bool add_return(const struct counter *counter, const struct trace *trace)
{
    struct pk_block_place call = pk_block_map_find(counter->map, trace->to - 1);
    if (call.range != trace->target.range ||
        !can_fall_through(counter, call.block, trace->target.block))
        return false;
    fall_through(counter, call.block, trace->target.block, trace->count);
    return true;
}

static bool is_jump_within_function(const struct counter *counter, const struct trace *trace)
{
    return trace->source.range && trace->source.range->function == trace->target.range->function &&
           pk_instruction_at(counter->binary, trace->from).kind != PK_INSTRUCTION_RETURN;
}

/* For a branch whose target is mapped. False if it is a misfit. */
static bool add_branch(const struct counter *counter, const struct trace *trace)
{
    uint32_t function = trace->target.range->function, block = entered_block(counter, trace);
    if (block == counter->map->functions.items[function].first_block) {
        if (trace->source.range)
            pk_counts_add(&counter->counts->calls, trace->source.range->function, function, 0,
                          trace->count);
    } else if (is_jump_within_function(counter, trace)) {
        if (block == PK_NONE) /* inline assembly may loop within a block */
            return trace->source.block == trace->target.block;
        pk_counts_add(&counter->counts->jumps, trace->source.block, block, 0, trace->count);
    } else if (block == PK_NONE || !(counter->blocks[block].flags & PK_BLOCK_IS_LANDING_PAD)) {
        return add_return(counter, trace);
    }
    fall_through(counter, block, trace->target.block, trace->count);
    return true;
}

static bool range_fits(const struct counter *counter, const struct trace *trace)
{
    return trace->last.range == trace->target.range && trace->to <= trace->end &&
           can_fall_through(counter, trace->target.block, trace->last.block);
}

static void add_range(const struct counter *counter, const struct trace *trace)
{
    uint64_t *executions = counter->counts->executions;
    fall_through(counter, trace->target.block, trace->last.block, trace->count);
    for (uint32_t block = trace->target.block; block <= trace->last.block; block++)
        pk_add_to(&executions[block], trace->count);
}

/* Returns the tally that the trace belongs to. */
static uint64_t *add_trace(const struct counter *counter, const struct trace *trace)
{
    struct pk_block_counts *counts = counter->counts;
    if (trace->source.range)
        reach(counter, trace->source.block, trace->count);
    if (!trace->target.range)
        return trace->source.range ? &counts->used : &counts->unmapped;
    if (trace->from != PK_NO_ADDRESS && !add_branch(counter, trace))
        return &counts->misfits;
    /* A range is unknown after the newest branch, and after one that an interrupt follows. */
    if (!pk_is_internal(trace->end))
        return &counts->used;
    if (!range_fits(counter, trace))
        return &counts->misfits;
    add_range(counter, trace);
    return &counts->used;
}

void pk_count_blocks(struct pk_block_counts *counts, const struct pk_block_map *map,
                     const struct pk_binary *binary, const struct pk_flow *flow)
{
    size_t block_count = map->blocks.count;
    *counts =
        (struct pk_block_counts){.executions = pk_alloc_zeroed(block_count, sizeof(uint64_t))};
    struct counter counter = {counts, map, map->blocks.items, binary,
                              pk_alloc_zeroed(block_count, sizeof(uint64_t))};
    for (size_t i = 0; i < flow->traces.count; i++) {
        const uint64_t *key = flow->traces.items[i].key;
        struct trace trace = {key[PK_FROM],
                              key[PK_TO],
                              key[PK_END],
                              flow->traces.items[i].count,
                              pk_block_map_find(map, key[PK_FROM]),
                              pk_block_map_find(map, key[PK_TO]),
                              pk_block_map_find(map, key[PK_END])};
        uint64_t *tally = add_trace(&counter, &trace);
        pk_add_to(tally, trace.count);
    }
    for (size_t i = 0; i < block_count; i++)
        counts->executions[i] = PK_MAX(counts->executions[i], counter.least[i]);
    free(counter.least);
    pk_counts_sort(&counts->jumps);
    pk_counts_sort(&counts->calls);
}

void pk_block_counts_fini(struct pk_block_counts *counts)
{
    free(counts->executions);
    pk_counts_fini(&counts->jumps);
    pk_counts_fini(&counts->calls);
}
