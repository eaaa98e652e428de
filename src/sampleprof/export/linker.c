#include "sampleprof/export/linker.h"

#include "layout/c3.h"
#include "layout/words.h"
#include "sampleprof/query/call_graph.h"

#define HASH_ADVICE "lld needs their names, which --names-from=BINARY restores"

struct listing {
    struct pk_output *output;
    const struct pk_names *names;
    struct pk_layout_graph graph;
    bool *is_listed;           /* by name */
    uint64_t hashes, unusable; /* functions that ran, but are not listed */
    uint64_t listed, lines;
};

static void choose_functions(struct listing *listing)
{
    const struct pk_layout_graph *graph = &listing->graph;
    bool *is_listed = listing->is_listed = pk_alloc_zeroed(graph->nodes.count, sizeof *is_listed);
    for (size_t i = 0; i < graph->edges.count; i++)
        is_listed[graph->edges.items[i].from] = is_listed[graph->edges.items[i].to] = true;
    for (pk_name name = 0; name < graph->nodes.count; name++) {
        if (!is_listed[name] && !graph->nodes.items[name].samples)
            continue;
        bool is_hash = pk_name_is_hash(listing->names, name);
        bool is_word = pk_is_layout_word(pk_name_text(listing->names, name));
        is_listed[name] = is_word && !is_hash;
        listing->listed += is_listed[name];
        listing->hashes += is_hash;
        listing->unusable += !is_word;
    }
}

static void put_name(const struct listing *listing, uint32_t node)
{
    pk_put_text(&listing->output->buffer, pk_name_text(listing->names, (pk_name)node));
}

static void end_line(struct listing *listing)
{
    pk_put_char(&listing->output->buffer, '\n');
    pk_output_drain(listing->output);
    listing->lines++;
}

static void put_calls(struct listing *listing)
{
    for (size_t i = 0; i < listing->graph.edges.count; i++) {
        const struct pk_layout_edge *call = &listing->graph.edges.items[i];
        if (!listing->is_listed[call->from] || !listing->is_listed[call->to])
            continue;
        put_name(listing, call->from);
        pk_put_char(&listing->output->buffer, ' ');
        put_name(listing, call->to);
        pk_put_format(&listing->output->buffer, " %" PRIu64, call->count);
        end_line(listing);
    }
}

static void put_order(struct listing *listing)
{
    uint32_t *order = pk_c3_order(&listing->graph);
    for (size_t i = 0; i < listing->graph.nodes.count; i++) {
        if (!listing->is_listed[order[i]])
            continue;
        put_name(listing, order[i]);
        end_line(listing);
    }
    free(order);
}

static struct pk_error *judge_omissions(const struct listing *listing, struct pk_ledger *ledger)
{
    if (listing->hashes && !listing->listed)
        return pk_fail("the profile has MD5 hashes for its functions; " HASH_ADVICE);
    if (listing->hashes)
        pk_note_loss(ledger,
                     (struct pk_loss){PK_LOSS_MD5_NAMES, .unit = "function",
                                      .records = listing->hashes, .file = listing->output->path,
                                      .cause = "some functions are known only by MD5",
                                      .remedy = HASH_ADVICE});
    if (listing->unusable)
        pk_note_loss_of(
            ledger,
            (struct pk_loss){PK_LOSS_UNUSABLE_NAMES, .unit = "name", .records = listing->unusable},
            "left out %s name%s that lld cannot read, such as one with a blank",
            pk_grouped(listing->unusable).text, pk_plural(listing->unusable));
    return pk_ledger_judge(ledger);
}

struct pk_error *pk_export_for_linker(struct pk_output *output, const struct pk_profile *profile,
                                      enum pk_linker_file file, bool allow_empty,
                                      struct pk_ledger *ledger)
{
    struct listing listing = {output, &profile->names, .graph = pk_call_graph_of(profile)};
    choose_functions(&listing);
    struct pk_error *error = judge_omissions(&listing, ledger);
    if (!error)
        (file == PK_CALL_GRAPH_FILE ? put_calls : put_order)(&listing);
    free(listing.is_listed);
    pk_layout_graph_fini(&listing.graph);
    PK_TRY(error);
    if (listing.lines || allow_empty)
        return NULL;
    return pk_fail("there are no %s; --allow-empty accepts that",
                   file == PK_CALL_GRAPH_FILE
                       ? "calls to export, as in a profile made without branch stacks, for which "
                         "--format=symbol-order still works"
                       : "functions to order");
}
