#include "sampleprof/query/call_graph.h"

#include "sampleprof/model/visit.h"
#include "sampleprof/query/calls.h"

enum { BYTES_PER_LINE = 16 };

static void add_call(struct pk_layout_graph *graph, pk_name caller, pk_name callee, uint64_t count)
{
    *pk_vector_add(&graph->edges) = (struct pk_layout_edge){caller, callee, .count = count};
}

/* Returns the number of lines in BODY and its inlinees. */
static uint64_t add_body(struct pk_layout_graph *graph, pk_name holder, const struct pk_body *body)
{
    uint64_t *samples = &pk_vector_at(&graph->nodes, holder)->samples, lines = body->line_count;
    for (size_t i = 0; i < body->line_count; i++)
        pk_add_to(samples, body->lines[i].count);
    for (size_t i = 0; i < body->target_count; i++)
        add_call(graph, holder, body->targets[i].name, body->targets[i].count);
    for (size_t i = 0; i < body->inlinee_count; i++) {
        const struct pk_body *inlinee = &body->inlinees[i];
        if (pk_is_duplicate(inlinee))
            add_call(graph, holder, inlinee->name, pk_body_entry_estimate(inlinee));
        else
            lines += add_body(graph, holder, inlinee);
    }
    return lines;
}

struct context {
    const struct pk_function *record; /* may be NULL */
    pk_context holder;                /* itself, unless it is inlined */
    uint64_t lines;                   /* of all that it holds */
};

/* A parent comes before its children, so its holder is known by then. */
static struct context *find_holders(const struct pk_profile *profile)
{
    struct context *contexts = pk_alloc_zeroed(profile->contexts.frames.count, sizeof *contexts);
    for (size_t i = 0; i < profile->functions.count; i++)
        contexts[profile->functions.items[i].context].record = &profile->functions.items[i];
    for (pk_context id = 0; id < profile->contexts.frames.count; id++) {
        pk_context parent = pk_context_frame(&profile->contexts, id)->parent;
        const struct pk_function *record = contexts[id].record;
        bool is_inlined = parent != PK_NONE && record && record->attributes & PK_WAS_INLINED;
        contexts[id].holder = is_inlined ? contexts[parent].holder : id;
    }
    return contexts;
}

struct graphing {
    struct pk_layout_graph *graph;
    const struct pk_contexts *trie;
    struct context *contexts;
    bool *is_listed; /* by context */
};

static void add_record(void *context, const struct pk_function *record, struct pk_body *body)
{
    const struct graphing *graphing = context;
    struct pk_layout_graph *graph = graphing->graph;
    const struct pk_contexts *trie = graphing->trie;
    struct context *contexts = graphing->contexts;
    const struct pk_frame *frame = pk_context_frame(trie, record->context);
    pk_context holder = contexts[record->context].holder;
    pk_name name = pk_context_frame(trie, holder)->name;
    contexts[holder].lines += add_body(graph, name, body);
    /* Each context of a function shows some of the same code, so the largest stands for it. */
    uint64_t *size = &pk_vector_at(&graph->nodes, name)->size;
    *size = PK_MAX(*size, contexts[holder].lines * BYTES_PER_LINE);

    if (holder != record->context || frame->parent == PK_NONE)
        return;
    const struct context *caller = &contexts[frame->parent];
    if (!graphing->is_listed[record->context])
        add_call(graph, pk_context_frame(trie, caller->holder)->name, name, record->head);
}

struct pk_layout_graph pk_call_graph_of(const struct pk_profile *profile)
{
    struct pk_layout_graph graph = {0};
    for (size_t i = 0; i < pk_names_count(&profile->names); i++)
        *pk_vector_add(&graph.nodes) = (struct pk_layout_node){.size = BYTES_PER_LINE};
    struct graphing graphing = {&graph, &profile->contexts, find_holders(profile),
                                pk_listed_calls(profile)};
    pk_profile_visit_in_order(profile, add_record, &graphing);
    free(graphing.contexts);
    free(graphing.is_listed);
    pk_layout_graph_seal(&graph);
    return graph;
}
