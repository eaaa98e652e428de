#include "sampleprof/export/linker.h"

#include "layout/c3.h"
#include "layout/words.h"
#include "names/canonical.h"
#include "object/symbol_names.h"
#include "sampleprof/query/call_graph.h"

#define HASH_ADVICE "lld needs their names, which --binary=FILE or --names-from=FILE restores"

struct hashed_function {
    uint64_t key; /* the MD5 of its name */
    pk_name name;
};

typedef PK_VECTOR(struct pk_text) symbol_list;

struct listing {
    struct pk_output *output;
    const struct pk_names *names;
    struct pk_layout_graph graph;
    PK_TABLE(struct hashed_function) functions; /* that ran */
    symbol_list *symbols;                       /* by name */
    struct pk_names seen;                       /* of the binary's symbols */
    uint64_t hashes, unusable, absent;          /* functions that ran, but are not listed */
    uint64_t listed, lines;
};

static void find_functions(struct listing *listing)
{
    const struct pk_layout_graph *graph = &listing->graph;
    bool *has_calls = pk_alloc_zeroed(graph->nodes.count, sizeof *has_calls);
    for (size_t i = 0; i < graph->edges.count; i++)
        has_calls[graph->edges.items[i].from] = has_calls[graph->edges.items[i].to] = true;
    for (pk_name name = 0; name < graph->nodes.count; name++)
        if (has_calls[name] || graph->nodes.items[name].samples)
            (void)pk_table_add(&listing->functions,
                               ((struct hashed_function){pk_name_md5(listing->names, name), name}));
    free(has_calls);
}

static void add_symbol(struct listing *listing, pk_name function, struct pk_text symbol)
{
    if (pk_is_layout_word(symbol))
        *pk_vector_add(&listing->symbols[function]) = symbol;
    else
        listing->unusable++;
}

static void use_own_names(struct listing *listing)
{
    for (size_t i = 0; i < listing->functions.count; i++) {
        pk_name name = listing->functions.items[i].name;
        if (pk_name_is_hash(listing->names, name))
            listing->hashes++;
        else
            add_symbol(listing, name, pk_name_text(listing->names, name));
    }
}

/* The symbol goes to the function that spells the most of it. lld wants each only once. */
static void match_symbol(void *context, struct pk_text symbol)
{
    struct listing *listing = context;
    if (pk_is_cold_symbol(symbol))
        return;
    const struct pk_text spellings[] = {symbol, pk_name_before_cloning(symbol),
                                        pk_canonical_name(symbol, PK_LLVM_NAMING)};
    uint32_t id = PK_NONE;
    for (size_t i = 0; i < PK_COUNT(spellings) && id == PK_NONE; i++)
        if (!i || spellings[i].length < spellings[i - 1].length)
            id = pk_table_find(&listing->functions, &(uint64_t){pk_md5(spellings[i])});
    size_t known = pk_names_count(&listing->seen);
    if (id != PK_NONE && pk_names_intern_verbatim(&listing->seen, symbol) == known)
        add_symbol(listing, pk_vector_at(&listing->functions, id)->name,
                   pk_name_text(&listing->seen, (pk_name)known));
}

static struct pk_error *find_symbols(struct listing *listing, struct pk_binary_paths paths)
{
    if (paths.binary)
        PK_TRY(pk_each_function_symbol(paths.binary, paths.debug_binary, match_symbol, listing));
    else
        use_own_names(listing);
    for (size_t i = 0; i < listing->functions.count; i++)
        listing->listed += listing->symbols[listing->functions.items[i].name].count > 0;
    listing->absent = paths.binary ? listing->functions.count - listing->listed : 0;
    if (listing->absent && !listing->listed)
        return pk_fail(
            "%s: has none of the profile's functions; give the program that was profiled",
            paths.binary);
    return NULL;
}

static void end_line(struct listing *listing)
{
    pk_put_char(&listing->output->buffer, '\n');
    pk_output_drain(listing->output);
    listing->lines++;
}

/* Nothing tells which clones made or got the calls, so each pair has an equal share. */
static void put_calls(struct listing *listing)
{
    struct pk_buffer *out = &listing->output->buffer;
    for (size_t i = 0; i < listing->graph.edges.count; i++) {
        const struct pk_layout_edge *call = &listing->graph.edges.items[i];
        const symbol_list *from = &listing->symbols[call->from], *to = &listing->symbols[call->to];
        for (size_t pair = 0, pairs = from->count * to->count; pair < pairs; pair++) {
            pk_put_text(out, from->items[pair / to->count]);
            pk_put_char(out, ' ');
            pk_put_text(out, to->items[pair % to->count]);
            pk_put_format(out, " %" PRIu64, PK_MAX(call->count / pairs, 1));
            end_line(listing);
        }
    }
}

static void put_order(struct listing *listing)
{
    uint32_t *order = pk_c3_order(&listing->graph);
    for (size_t i = 0; i < listing->graph.nodes.count; i++) {
        const symbol_list *symbols = &listing->symbols[order[i]];
        for (size_t symbol = 0; symbol < symbols->count; symbol++) {
            pk_put_text(&listing->output->buffer, symbols->items[symbol]);
            end_line(listing);
        }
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
    if (listing->absent)
        pk_note_loss_of(ledger,
                        (struct pk_loss){PK_LOSS_UNUSABLE_NAMES, .is_asked = true,
                                         .is_expected = listing->absent < listing->listed,
                                         .unit = "function", .records = listing->absent},
                        "left out %s function%s for which the binary has no symbol",
                        pk_grouped(listing->absent).text, pk_plural(listing->absent));
    return pk_ledger_judge(ledger);
}

struct pk_error *pk_export_for_linker(struct pk_output *output, struct pk_profile *profile,
                                      const struct pk_linker_export *options,
                                      struct pk_ledger *ledger)
{
    enum pk_linker_file file = options->file;
    pk_names_compute_md5(&profile->names, profile->threads);
    struct listing listing = {output, &profile->names, .graph = pk_call_graph_of(profile)};
    listing.symbols = pk_alloc_zeroed(listing.graph.nodes.count, sizeof *listing.symbols);
    find_functions(&listing);
    struct pk_error *error = find_symbols(&listing, options->paths);
    if (!error)
        error = judge_omissions(&listing, ledger);
    if (!error)
        (file == PK_CALL_GRAPH_FILE ? put_calls : put_order)(&listing);
    for (size_t i = 0; i < listing.graph.nodes.count; i++)
        pk_vector_fini(&listing.symbols[i]);
    free(listing.symbols);
    pk_names_fini(&listing.seen);
    pk_table_fini(&listing.functions);
    pk_layout_graph_fini(&listing.graph);
    PK_TRY(error);
    if (listing.lines || options->allow_empty)
        return NULL;
    return pk_fail("there are no %s; --allow-empty accepts that",
                   file == PK_CALL_GRAPH_FILE
                       ? "calls to export, as in a profile made without branch stacks, for which "
                         "--format=symbol-order still works"
                       : "functions to order");
}
