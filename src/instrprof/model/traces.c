#include "instrprof/model/traces.h"

#include "base/saturate.h"
#include "base/sort.h"

struct pk_temporal_trace *pk_traces_append(struct pk_temporal_traces *traces, uint64_t weight)
{
    struct pk_temporal_trace *trace = pk_vector_add(&traces->kept);
    *trace = (struct pk_temporal_trace){.weight = weight};
    return trace;
}

/* The copies of a trace are numbered apart for each SHARE, so that their order does not matter. */
static uint64_t next_priority(struct pk_temporal_traces *traces,
                              const struct pk_temporal_trace *trace, uint64_t share)
{
    uint64_t contents = pk_hash_pair(trace->weight, share - 1);
    for (size_t i = 0; i < trace->functions.count; i++)
        contents = pk_hash_pair(contents, trace->functions.items[i]);
    uint32_t id = pk_table_find(&traces->copies, &contents);
    if (id == PK_NONE)
        id = pk_table_add(&traces->copies, ((struct pk_trace_copies){.key = contents}));
    return pk_hash_pair(contents, pk_vector_at(&traces->copies, id)->count++) / share;
}

static void keep_sample(struct pk_temporal_traces *traces, uint64_t count)
{
    pk_sort(traces->kept.items, traces->kept.count, sizeof *traces->kept.items, pk_compare_starts);
    for (; traces->kept.count > count; traces->kept.count--)
        pk_vector_fini(&pk_vector_last(&traces->kept)->functions);
}

/* If FROM is itself a sample, each trace stands for several, and is that much likelier to stay. */
void pk_traces_add(struct pk_temporal_traces *into, struct pk_temporal_traces *from,
                   struct pk_trace_limits limits)
{
    size_t before = into->kept.count;
    for (size_t i = 0; i < from->kept.count; i++) {
        struct pk_temporal_trace trace = from->kept.items[i];
        uint64_t share = PK_MAX(from->seen / from->kept.count, 1);
        into->taken++;
        into->shortened += trace.functions.count > limits.length;
        into->sampled += share > 1;
        trace.functions.count = (size_t)PK_MIN(trace.functions.count, limits.length);
        if (!trace.functions.count)
            continue;
        trace.priority = next_priority(into, &trace, share);
        *pk_vector_add(&into->kept) = trace;
        from->kept.items[i] = (struct pk_temporal_trace){0};
    }
    if (into->kept.count == before)
        return;
    into->source_count++;
    pk_add_to(&into->seen, from->seen);
    if (into->kept.count / 2 > limits.count)
        keep_sample(into, limits.count);
}

void pk_traces_settle(struct pk_temporal_traces *traces, struct pk_trace_limits limits)
{
    if (traces->source_count > 1 || traces->kept.count > limits.count)
        keep_sample(traces, limits.count);
}

void pk_traces_fini(struct pk_temporal_traces *traces)
{
    for (size_t i = 0; i < traces->kept.count; i++)
        pk_vector_fini(&traces->kept.items[i].functions);
    pk_vector_fini(&traces->kept);
    pk_table_fini(&traces->copies);
}
