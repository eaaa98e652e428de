#include "generate/stack_counts.h"

#include "address/accounting.h"
#include "base/sort.h"

void pk_stack_counts_add(struct pk_stack_counts *counts, const struct pk_trace *trace,
                         pk_stack before, pk_stack after, uint64_t count)
{
    pk_range_account_add(&counts->account, trace->verdict, count);
    if (trace->verdict == PK_RANGE_USED)
        *pk_vector_add(&counts->ranges) =
            (struct pk_stack_count){after, {trace->to, trace->last}, count};
    if (trace->is_call)
        *pk_vector_add(&counts->calls) = (struct pk_stack_count){
            trace->from == PK_NONE ? PK_NONE : before, {trace->from, trace->to}, count};
}

static int compare_counts(const void *left, const void *right)
{
    const struct pk_stack_count *a = left, *b = right;
    uint64_t a_major = (uint64_t)a->stack << 32 | a->insns.first;
    uint64_t b_major = (uint64_t)b->stack << 32 | b->insns.first;
    return a_major != b_major ? PK_COMPARE(a_major, b_major)
                              : PK_COMPARE(a->insns.last, b->insns.last);
}

static void sum_equal(pk_stack_count_vector *vector)
{
    struct pk_stack_count *items = vector->items;
    pk_sort(items, vector->count, sizeof *items, compare_counts);
    size_t kept = 0;
    for (size_t i = 0; i < vector->count; i++) {
        if (kept && compare_counts(&items[kept - 1], &items[i]) == 0)
            items[kept - 1].count = pk_saturating_add(items[kept - 1].count, items[i].count);
        else
            items[kept++] = items[i];
    }
    vector->count = kept;
}

void pk_stack_counts_sort(struct pk_stack_counts *counts)
{
    sum_equal(&counts->ranges);
    sum_equal(&counts->calls);
}

void pk_stack_counts_fini(struct pk_stack_counts *counts)
{
    pk_table_fini(&counts->stacks);
    pk_vector_fini(&counts->ranges);
    pk_vector_fini(&counts->calls);
}
