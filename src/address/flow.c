#include "address/flow.h"

#include "base/memory.h"

enum { SKYLAKE_DEPTH = 32 };

struct part {
    struct pk_flow flow;
    PK_CACHE_LINE_GAP;
};

struct pk_flow_builder {
    struct pk_flow_options options;
    unsigned threads;
    struct part *parts; /* one per worker */
};

struct pk_flow_builder *pk_flow_builder_new(unsigned threads, struct pk_flow_options options)
{
    struct pk_flow_builder *builder = pk_alloc(1, sizeof *builder);
    *builder = (struct pk_flow_builder){.options = options,
                                        .threads = threads,
                                        .parts = pk_alloc_zeroed(threads, sizeof *builder->parts)};
    return builder;
}

static enum pk_outcome add_branches(struct pk_flow *flow, const struct pk_sample *sample,
                                    size_t skipped)
{
    const struct pk_branch *branch = sample->branches + skipped,
                           *last = sample->branches + sample->branch_count;
    uint64_t count = sample->count;
    enum pk_outcome outcome = PK_OTHER_CODE;
    for (uint64_t end = sample->ends_at_ip ? sample->ip : PK_NO_ADDRESS; branch < last;
         end = branch++->from) {
        uint64_t from = branch->from, to = branch->to;
        if (PK_UNLIKELY(!pk_is_internal(from) && !pk_is_internal(to) && !pk_is_internal(end)))
            continue;
        outcome = PK_USED;
        pk_counts_add(&flow->traces, from, to, end, count);
        if (branch->mispredicted)
            pk_counts_add(&flow->mispredicted, from, to, 0, count);
        if (branch->kind == PK_BRANCH_RETURN && pk_is_internal(from))
            pk_counts_add(&flow->returns, from, 0, 0, count);
    }
    return outcome;
}

enum pk_outcome pk_flow_builder_add(void *context, const struct pk_sample *sample, unsigned worker)
{
    const struct pk_flow_builder *builder = context;
    struct pk_flow *flow = &builder->parts[worker].flow;
    size_t skipped =
        builder->options.distrusts_skylake && sample->branch_count == SKYLAKE_DEPTH ? 2 : 0;
    if (sample->branch_count && !builder->options.leading_ip_only)
        return add_branches(flow, sample, skipped);
    if (!pk_is_internal(sample->ip))
        return PK_OTHER_CODE;
    pk_counts_add(&flow->addresses, sample->ip, 0, 0, sample->count);
    return PK_USED;
}

void pk_flow_builder_finish(struct pk_flow_builder *builder, struct pk_flow *flow,
                            struct pk_accounting *account)
{
    *flow = (struct pk_flow){0};
    for (unsigned i = 0; i < builder->threads; i++) {
        struct pk_flow *part = &builder->parts[i].flow;
        pk_counts_absorb(&flow->traces, &part->traces);
        pk_counts_absorb(&flow->mispredicted, &part->mispredicted);
        pk_counts_absorb(&flow->returns, &part->returns);
        pk_counts_absorb(&flow->addresses, &part->addresses);
    }
    free(builder->parts);
    free(builder);

    pk_counts_sort(&flow->traces);
    pk_counts_sort(&flow->mispredicted);
    pk_counts_sort(&flow->returns);
    pk_counts_sort(&flow->addresses);
    if (!flow->traces.count)
        return;
    for (size_t i = 0; i < flow->addresses.count; i++)
        pk_accounting_drop(account, PK_NO_BRANCH_STACK, flow->addresses.items[i].count);
    pk_counts_fini(&flow->addresses);
}

void pk_flow_fini(struct pk_flow *flow)
{
    pk_counts_fini(&flow->traces);
    pk_counts_fini(&flow->mispredicted);
    pk_counts_fini(&flow->returns);
    pk_counts_fini(&flow->addresses);
}
