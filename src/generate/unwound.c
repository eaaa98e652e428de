#include "generate/unwound.h"

#include "address/accounting.h"
#include "base/sort.h"

void pk_unwound_add(struct pk_unwound *unwound, const struct pk_trace *trace, pk_context before,
                    pk_context after, uint64_t count)
{
    pk_run_account_add(&unwound->account, trace->verdict, count);
    if (trace->verdict == PK_RUN_USED)
        *pk_vector_add(&unwound->runs) =
            (struct pk_stacked){after, {trace->to, trace->last}, count};
    if (trace->is_call)
        *pk_vector_add(&unwound->calls) = (struct pk_stacked){
            trace->from == PK_NONE ? PK_NONE : before, {trace->from, trace->to}, count};
}

static int compare_stacked(const void *left, const void *right)
{
    const struct pk_stacked *a = left, *b = right;
    uint64_t a_major = (uint64_t)a->stack << 32 | a->steps.first;
    uint64_t b_major = (uint64_t)b->stack << 32 | b->steps.first;
    return a_major != b_major ? PK_COMPARE(a_major, b_major)
                              : PK_COMPARE(a->steps.last, b->steps.last);
}

static void fold(pk_stacked_vector *vector)
{
    struct pk_stacked *items = vector->items;
    pk_sort(items, vector->count, sizeof *items, compare_stacked);
    size_t kept = 0;
    for (size_t i = 0; i < vector->count; i++) {
        if (kept && compare_stacked(&items[kept - 1], &items[i]) == 0)
            items[kept - 1].count = pk_saturating_add(items[kept - 1].count, items[i].count);
        else
            items[kept++] = items[i];
    }
    vector->count = kept;
}

void pk_unwound_fold(struct pk_unwound *unwound)
{
    fold(&unwound->runs);
    fold(&unwound->calls);
}

void pk_unwound_fini(struct pk_unwound *unwound)
{
    pk_contexts_fini(&unwound->stacks);
    pk_vector_fini(&unwound->runs);
    pk_vector_fini(&unwound->calls);
}
