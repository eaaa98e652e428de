#include "sampleprof/preinline/preinliner.h"

#include "address/counts.h"
#include "base/heap.h"
#include "sampleprof/model/visit.h"
#include "sampleprof/preinline/context_tree.h"
#include "sampleprof/preinline/top_down.h"

struct candidate {
    struct pk_context_node *node;
    uint64_t weight, size, md5;
};

struct preinliner {
    struct pk_context_tree tree;
    const struct pk_code_sizes *sizes;
    struct pk_call_counts counts;
    const struct pk_preinline_options *options;

    /* Each function's records form a list, in the order of the levels that they had at first. */
    uint32_t *first_records; /* by name */
    uint32_t *next_records;  /* by record */
    bool *is_inlined;        /* by record */

    PK_VECTOR(struct candidate) queue; /* a heap */
    pk_size_frames frames;
};

static void list_records(struct preinliner *preinliner, const pk_context_nodes *nodes)
{
    const struct pk_profile *profile = preinliner->tree.profile;
    size_t names = pk_names_count(&profile->names);
    preinliner->first_records = pk_alloc(names, sizeof(uint32_t));
    preinliner->next_records = pk_alloc(profile->functions.count, sizeof(uint32_t));
    for (pk_name name = 0; name < names; name++)
        preinliner->first_records[name] = PK_NONE;
    for (size_t i = nodes->count; i--;) {
        const struct pk_context_node *node = nodes->items[i];
        if (!node->record)
            continue;
        size_t record = pk_record_index(&preinliner->tree, node->record);
        preinliner->next_records[record] = preinliner->first_records[node->name];
        preinliner->first_records[node->name] = (uint32_t)record;
    }
}

/* Cold calls are left out, so that the order does not hang on a few chance samples. */
static pk_name *order_functions(const struct preinliner *preinliner, const pk_context_nodes *nodes)
{
    struct pk_counts sums = {0}; /* (caller, callee): the weight, plus one */
    for (size_t i = 0; i < nodes->count; i++) {
        const struct pk_context_node *node = nodes->items[i];
        if (!node->parent)
            continue;
        if (!pk_counts_find(&sums, node->parent->name, node->name, 0))
            pk_counts_add(&sums, node->parent->name, node->name, 0, 1);
        uint64_t weight =
            node->record && node->parent->record ? pk_context_weight(&preinliner->tree, node) : 0;
        if (weight)
            pk_counts_add(&sums, node->parent->name, node->name, 0, weight);
    }
    pk_counts_sort(&sums);
    struct pk_weighted_call *calls = pk_alloc(sums.count, sizeof *calls);
    size_t kept = 0;
    for (size_t i = 0; i < sums.count; i++) {
        const struct pk_count *sum = &sums.items[i];
        if (!preinliner->counts.cold || sum->count - 1 > preinliner->counts.cold)
            calls[kept++] = (struct pk_weighted_call){(pk_name)sum->key[0], (pk_name)sum->key[1],
                                                      sum->count - 1};
    }
    pk_counts_fini(&sums);
    struct pk_weighted_calls graph = {pk_names_count(&preinliner->tree.profile->names), calls,
                                      kept};
    pk_name *order = pk_order_top_down(graph, preinliner->options->sorts_components);
    free(calls);
    return order;
}

static uint64_t size_of(struct preinliner *preinliner, const struct pk_context_node *node)
{
    if (!preinliner->options->uses_code_sizes)
        return node->record->body.line_count;
    preinliner->frames.count = 0;
    for (pk_loc site = 0; node; site = node->site, node = node->parent)
        *pk_vector_add(&preinliner->frames) =
            (struct pk_size_frame){pk_name_md5(&preinliner->tree.profile->names, node->name), site};
    return pk_code_sizes_find(preinliner->sizes, &preinliner->frames);
}

/* The best comes first. A callee without code costs nothing, and so goes before all others. */
PK_ORDER(compare_candidates, struct candidate,
         PK_THEN(PK_THEN(PK_COMPARE(a->size > 0, b->size > 0), PK_FALLING(weight)),
                 PK_THEN(PK_RISING(size), PK_FALLING(md5))));

static void queue_callees(struct preinliner *preinliner, const struct pk_context_node *caller)
{
    for (size_t i = 0; i < caller->children.count; i++) {
        struct pk_context_node *callee = caller->children.items[i];
        if (!callee->record)
            continue;
        struct candidate candidate = {callee, pk_context_weight(&preinliner->tree, callee),
                                      size_of(preinliner, callee),
                                      pk_name_md5(&preinliner->tree.profile->names, callee->name)};
        pk_heap_push(&preinliner->queue, &candidate, compare_candidates);
    }
}

static bool should_inline(const struct preinliner *preinliner, const struct candidate *candidate)
{
    const struct pk_preinline_options *options = preinliner->options;
    bool was_inlined = candidate->node->record->body.attributes & PK_WAS_INLINED;
    uint64_t cold = preinliner->counts.cold, top = preinliner->counts.top;
    if (options->replays)
        return was_inlined;
    if (candidate->weight <= cold)
        return candidate->size < options->cold_threshold;
    double hotness =
        candidate->weight >= top ? 1 : (double)(candidate->weight - cold) / (double)(top - cold);
    uint64_t threshold = (uint64_t)((double)options->hot_threshold * hotness * 100 +
                                    (double)options->cold_threshold + 1);
    if (was_inlined)
        threshold = pk_saturating_multiply(threshold, options->previous_inlining_multiplier);
    return candidate->size < threshold;
}

static void inline_into(struct preinliner *preinliner, const struct pk_context_node *function)
{
    const struct pk_preinline_options *options = preinliner->options;
    uint64_t size = size_of(preinliner, function);
    uint64_t limit =
        PK_MIN(pk_saturating_multiply(size, options->growth_limit), options->most_limit);
    limit = PK_MAX(limit, options->least_limit);
    preinliner->queue.count = 0;
    queue_callees(preinliner, function);
    while (preinliner->queue.count && size < limit) {
        struct candidate best = preinliner->queue.items[0];
        pk_heap_pop(&preinliner->queue, compare_candidates);
        if (!should_inline(preinliner, &best))
            continue;
        preinliner->is_inlined[pk_record_index(&preinliner->tree, best.node->record)] = true;
        best.node->record->body.attributes |= PK_SHOULD_INLINE;
        pk_add_to(&size, best.size);
        queue_callees(preinliner, best.node);
    }
}

static void decide_function(struct preinliner *preinliner, pk_name name)
{
    struct pk_context_tree *tree = &preinliner->tree;
    for (uint32_t record = preinliner->first_records[name]; record != PK_NONE;
         record = preinliner->next_records[record]) {
        struct pk_context_node *holder = tree->holders[record];
        if (holder && holder->parent && !preinliner->is_inlined[record])
            pk_context_promote(tree, holder);
    }
    if (tree->tops[name] && tree->tops[name]->record)
        inline_into(preinliner, tree->tops[name]);
}

void pk_profile_preinline(struct pk_profile *profile, const struct pk_code_sizes *sizes,
                          struct pk_call_counts counts, const struct pk_preinline_options *options)
{
    assert(profile->flags & PK_CONTEXTS);
    struct preinliner preinliner = {.sizes = sizes,
                                    .counts = counts,
                                    .options = options,
                                    .is_inlined =
                                        pk_alloc_zeroed(profile->functions.count, sizeof(bool))};
    pk_names_compute_md5(&profile->names, profile->threads);
    pk_context_tree_init(&preinliner.tree, profile);
    pk_context_nodes nodes = {0};
    pk_context_tree_list(&preinliner.tree, &nodes);
    list_records(&preinliner, &nodes);
    pk_name *order = order_functions(&preinliner, &nodes);
    for (size_t i = 0; i < pk_names_count(&profile->names); i++)
        decide_function(&preinliner, order[i]);
    pk_context_tree_finish(&preinliner.tree);
    profile->flags |= PK_PREINLINED;

    free(order);
    pk_vector_fini(&nodes);
    free(preinliner.first_records);
    free(preinliner.next_records);
    free(preinliner.is_inlined);
    pk_vector_fini(&preinliner.queue);
    pk_vector_fini(&preinliner.frames);
}

static void mark_body(void *context PK_UNUSED, struct pk_body *body)
{
    body->attributes |= PK_SHOULD_INLINE;
}

static void mark_function(void *context, struct pk_visit *visit)
{
    pk_body_walk(pk_edited_body(visit), PK_WITH_DUPLICATES, mark_body, context);
}

void pk_profile_mark_preinlined(struct pk_profile *profile)
{
    pk_profile_apply(profile, mark_function, NULL);
    profile->flags |= PK_PREINLINED;
}
