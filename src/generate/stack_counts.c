#include "generate/stack_counts.h"

#include "address/accounting.h"
#include "base/parallel.h"
#include "base/sort.h"

static void mark_end(struct pk_stack_counts *counts, pk_insn insn)
{
    if (insn == PK_NONE)
        return;
    while (counts->ends_trace.count <= insn)
        *pk_vector_add(&counts->ends_trace) = false;
    counts->ends_trace.items[insn] = true;
}

void pk_stack_counts_add(struct pk_stack_counts *counts, const struct pk_trace *trace,
                         pk_stack before, pk_stack after, uint64_t count)
{
    pk_range_account_add(&counts->account, trace->verdict, count);
    mark_end(counts, trace->from);
    mark_end(counts, trace->to);
    if (trace->verdict == PK_RANGE_USED)
        *pk_vector_add(&counts->ranges) =
            (struct pk_stack_count){after, {trace->to, trace->last}, count};
    if (trace->is_call || (counts->keeps_branches && trace->has_branch))
        *pk_vector_add(&counts->calls) = (struct pk_stack_count){
            trace->from == PK_NONE ? PK_NONE : before, {trace->from, trace->to}, count};
}

/* Each key is one more than its id. That keeps PK_NONE from having high bits to sort by. */
static void sum_equal(void *vectors, size_t index, unsigned worker PK_UNUSED)
{
    pk_stack_count_vector *vector = ((pk_stack_count_vector **)vectors)[index];
    struct pk_sort_key *keys = pk_alloc(vector->count, sizeof *keys);
    uint64_t *counts = pk_alloc(vector->count, sizeof *counts);
    for (uint32_t i = 0; i < vector->count; i++) {
        const struct pk_stack_count *item = &vector->items[i];
        keys[i] =
            (struct pk_sort_key){(uint64_t)(item->stack + 1U) << 32 | (item->insns.first + 1U),
                                 item->insns.last + 1U, i};
        counts[i] = item->count;
    }
    pk_sort_keys(keys, vector->count);
    size_t kept = 0;
    for (size_t i = 0; i < vector->count; i++) {
        struct pk_sort_key key = keys[i];
        if (!i || key.major != keys[i - 1].major || key.minor != keys[i - 1].minor)
            vector->items[kept++] =
                (struct pk_stack_count){(pk_stack)((key.major >> 32) - 1),
                                        {(pk_insn)(key.major - 1), (pk_insn)(key.minor - 1)},
                                        0};
        pk_add_to(&vector->items[kept - 1].count, counts[key.index]);
    }
    vector->count = kept;
    free(keys);
    free(counts);
}

void pk_list_calls(pk_calls *calls, const pk_stack_trie *stacks, pk_stack stack)
{
    calls->count = 0;
    for (; stack != PK_NONE && pk_stack_top(stacks, stack).call != PK_NONE;
         stack = pk_stack_top(stacks, stack).below)
        *pk_vector_add(calls) = pk_stack_top(stacks, stack).call;
    for (size_t i = 0; i < calls->count / 2; i++) {
        uint32_t call = calls->items[i];
        calls->items[i] = calls->items[calls->count - 1 - i];
        calls->items[calls->count - 1 - i] = call;
    }
}

typedef PK_VECTOR(pk_stack) stack_vector;

/* LAST caches each level of the previous stack, which usually shares its outer calls with CALLS. */
static pk_stack push_all(pk_stack_trie *stacks, const pk_calls *calls, stack_vector *last)
{
    size_t depth = 0;
    while (depth < PK_MIN(calls->count, last->count) &&
           pk_stack_top(stacks, last->items[depth]).call == calls->items[depth])
        depth++;
    pk_stack stack = depth ? last->items[depth - 1] : PK_NONE;
    for (last->count = depth; depth < calls->count; depth++)
        *pk_vector_add(last) = stack = pk_stack_push(stacks, stack, calls->items[depth]);
    return stack;
}

static void shorten_stacks(struct pk_stack_counts *counts, uint64_t max_cycle, uint64_t max_depth)
{
    pk_stack_count_vector *lists[] = {&counts->ranges, &counts->calls};
    pk_stack *shortened = pk_alloc(counts->stacks.count, sizeof *shortened);
    bool *is_known = pk_alloc_zeroed(counts->stacks.count, sizeof *is_known);
    pk_stack_trie stacks = {0};
    pk_calls calls = {0};
    stack_vector last = {0};
    for (size_t list = 0; list < PK_COUNT(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            pk_stack *stack = &lists[list]->items[i].stack;
            if (*stack == PK_NONE)
                continue;
            if (!is_known[*stack]) {
                pk_list_calls(&calls, &counts->stacks, *stack);
                pk_shorten_calls(&calls, max_cycle, max_depth);
                shortened[*stack] = push_all(&stacks, &calls, &last);
                is_known[*stack] = true;
            }
            *stack = shortened[*stack];
        }
    }
    pk_table_fini(&counts->stacks);
    counts->stacks = stacks;
    free(shortened);
    free(is_known);
    pk_vector_fini(&calls);
    pk_vector_fini(&last);
}

void pk_stack_counts_settle(struct pk_stack_counts *counts, uint64_t max_cycle, uint64_t max_depth,
                            unsigned threads)
{
    if (!counts->has_named_stacks)
        shorten_stacks(counts, max_cycle, max_depth);
    pk_stack_count_vector *lists[] = {&counts->ranges, &counts->calls};
    pk_parallel_each(threads, PK_COUNT(lists), sum_equal, (void *)lists);
}

void pk_stack_counts_fini(struct pk_stack_counts *counts)
{
    pk_table_fini(&counts->stacks);
    pk_contexts_fini(&counts->named_stacks);
    pk_names_fini(&counts->names);
    pk_vector_fini(&counts->ends_trace);
    pk_vector_fini(&counts->ranges);
    pk_vector_fini(&counts->calls);
}
