/*
 * Three things keep the search fast. A chain is cut only beside a block that has a jump to or from
 * the other chain. When a chain grows, what its neighbours would gain is not worked out anew until
 * they reach the top of the queue. And once a budget of work is spent, which takes thousands of
 * blocks, the lighter jumps that are left are settled in one pass without cuts.
 */
#include "layout/ext_tsp.h"

#include "base/heap.h"
#include "base/table.h"

enum {
    ENTRY = 0,
    FORWARD_REACH = 1024,
    BACKWARD_REACH = 640,
    MAX_BLOCKS_TO_CUT = 128,
    BUDGET = 20 * 1000 * 1000, /* of work, whose unit is the scoring of one jump */
    WORK_OF_REQUEUING = 32,
};

static const double NEAR_SCORE = 0.1, UNCONDITIONAL_SCORE = 1.05;
static const double LEAST_GAIN = 1e-6; /* above the error of rounding */

struct jump {
    uint32_t from, to;
    double near_score, fall_through_score; /* times the count */
};

typedef PK_VECTOR(struct jump) jump_vector;

struct block {
    uint64_t offset, size; /* in bytes; the offset is within its chain */
    uint32_t chain;
};

/* What the search knows of a chain, beside its blocks. */
struct chain_state {
    jump_vector inner; /* the jumps within it */
    PK_VECTOR(uint32_t) links;
};

/* The jumps between two chains, in both directions. It has none once either chain is gone. */
struct link {
    struct pair {
        uint32_t low, high;
    } key;
    jump_vector jumps;
    uint32_t version; /* queued candidates of any other version are out of date */
};

struct candidate {
    double gain; /* when it was queued */
    uint32_t link, version;
};

enum piece { X1, X2, Y, PIECES };

/* The first order serves with an empty X2 too, as X Y. */
static const enum piece ORDERS[][PIECES] = {{X1, Y, X2}, {Y, X2, X1}, {X2, X1, Y}};

/* One way to join two chains. */
struct joining {
    uint32_t x, y;
    uint64_t cut; /* the size of X1 */
    const enum piece *order;
    double gain;
};

struct search {
    struct block *blocks;
    struct pk_layout_chain *chains;
    struct chain_state *states; /* by chain */
    PK_TABLE(struct link) links;
    PK_VECTOR(struct candidate) queue;
    uint64_t work;
};

/* Scoring */

static double score_jump(const struct jump *jump, uint64_t source_end, uint64_t target)
{
    if (target == source_end)
        return jump->fall_through_score;
    double used = target > source_end ? (double)(target - source_end) * (1.0 / FORWARD_REACH)
                                      : (double)(source_end - target) * (1.0 / BACKWARD_REACH);
    return used < 1 ? jump->near_score * (1 - used) : 0;
}

static enum piece piece_of(const struct block *block, const struct joining *joining)
{
    return block->chain != joining->x ? Y : block->offset < joining->cut ? X1 : X2;
}

/* What JOINING adds to the offsets in each piece, modulo 2^64. */
struct shifts {
    uint64_t of[PIECES];
};

static struct shifts shifts_of(const struct search *search, const struct joining *joining)
{
    uint64_t sizes[PIECES] = {[X1] = joining->cut,
                              [X2] = search->chains[joining->x].size - joining->cut,
                              [Y] = search->chains[joining->y].size};
    assert(joining->order);
    struct shifts shifts = {0};
    uint64_t at = 0;
    for (size_t i = 0; i < PIECES; at += sizes[joining->order[i++]])
        shifts.of[joining->order[i]] = at;
    shifts.of[X2] -= joining->cut;
    return shifts;
}

/* How much more JUMPS score after JOINING. One within a piece keeps its score. */
static double gain_of(struct search *search, const jump_vector *jumps,
                      const struct joining *joining)
{
    struct shifts shifts = shifts_of(search, joining);
    double gain = 0;
    for (size_t i = 0; i < jumps->count; i++) {
        const struct jump *jump = &jumps->items[i];
        const struct block *from = &search->blocks[jump->from], *to = &search->blocks[jump->to];
        enum piece source = piece_of(from, joining), target = piece_of(to, joining);
        if (source == target)
            continue;
        uint64_t end = from->offset + from->size;
        gain += score_jump(jump, end + shifts.of[source], to->offset + shifts.of[target]);
        if (from->chain == to->chain)
            gain -= score_jump(jump, end, to->offset);
    }
    search->work += jumps->count;
    return gain;
}

/* The best way to join two chains */

static bool is_in_a_hurry(const struct search *search)
{
    return search->work > BUDGET;
}

static void try_joining(struct search *search, const struct link *link, struct joining joining,
                        struct joining *best)
{
    const struct block *entry = &search->blocks[ENTRY];
    if ((entry->chain == joining.x || entry->chain == joining.y) &&
        piece_of(entry, &joining) != joining.order[0])
        return;
    joining.gain = gain_of(search, &link->jumps, &joining);
    if (joining.cut < search->chains[joining.x].size)
        joining.gain += gain_of(search, &search->states[joining.x].inner, &joining);
    if (joining.gain > best->gain + LEAST_GAIN)
        *best = joining;
}

/* Cuts X after each block that jumps to Y, and before each that Y jumps to. */
static void try_cuts(struct search *search, const struct link *link, uint32_t x, uint32_t y,
                     struct joining *best)
{
    if (search->chains[x].nodes.count > MAX_BLOCKS_TO_CUT)
        return;
    for (size_t i = 0; i < link->jumps.count && !is_in_a_hurry(search); i++) {
        const struct block *from = &search->blocks[link->jumps.items[i].from],
                           *to = &search->blocks[link->jumps.items[i].to];
        uint64_t cut = from->chain == x ? from->offset + from->size : to->offset;
        if (cut == 0 || cut == search->chains[x].size)
            continue;
        for (size_t order = 0; order < PK_COUNT(ORDERS); order++)
            try_joining(search, link, (struct joining){x, y, cut, ORDERS[order], 0}, best);
    }
}

/* Its gain is 0 if no way gains. */
static struct joining best_joining(struct search *search, const struct link *link)
{
    uint32_t a = link->key.low, b = link->key.high;
    struct joining best = {0};
    try_joining(search, link, (struct joining){a, b, search->chains[a].size, ORDERS[0], 0}, &best);
    try_joining(search, link, (struct joining){b, a, search->chains[b].size, ORDERS[0], 0}, &best);
    try_cuts(search, link, a, b, &best);
    try_cuts(search, link, b, a, &best);
    return best;
}

/* The queue of links */

PK_ORDER(greatest_gain_first, struct candidate, PK_THEN(PK_FALLING(gain), PK_RISING(link)));

static void enqueue(struct search *search, uint32_t link, double gain)
{
    struct candidate candidate = {gain, link, ++search->links.items[link].version};
    if (gain > 0)
        pk_heap_push(&search->queue, &candidate, greatest_gain_first);
}

static void weigh_link(struct search *search, uint32_t link)
{
    enqueue(search, link, best_joining(search, &search->links.items[link]).gain);
}

/* Makes the link if it is new, which may move the others. */
static uint32_t link_between(struct search *search, uint32_t a, uint32_t b)
{
    struct pair key = {PK_MIN(a, b), PK_MAX(a, b)};
    uint32_t link = pk_table_find(&search->links, &key);
    if (link == PK_NONE) {
        link = pk_table_add(&search->links, ((struct link){.key = key}));
        *pk_vector_add(&search->states[a].links) = link;
        *pk_vector_add(&search->states[b].links) = link;
    }
    return link;
}

/* Joining */

static void move_jumps(jump_vector *into, jump_vector *from)
{
    for (size_t i = 0; i < from->count; i++)
        *pk_vector_add(into) = from->items[i];
    pk_vector_fini(from);
}

/* Gives the jumps and links of the chain GONE to the chain KEPT, which has its blocks already. */
static void hand_over(struct search *search, uint32_t kept, uint32_t gone)
{
    struct chain_state *state = &search->states[gone];
    move_jumps(&search->states[kept].inner, &state->inner);
    PK_VECTOR(uint32_t) changed = {0};
    for (size_t i = 0; i < state->links.count; i++) {
        struct link *old = pk_vector_at(&search->links, state->links.items[i]);
        uint32_t other = old->key.low == gone ? old->key.high : old->key.low;
        jump_vector jumps = old->jumps;
        old->jumps = (jump_vector){0};
        old->version++;
        if (other == kept) {
            move_jumps(&search->states[kept].inner, &jumps);
        } else if (jumps.count) {
            uint32_t link = *pk_vector_add(&changed) = link_between(search, kept, other);
            move_jumps(&search->links.items[link].jumps, &jumps);
        }
    }
    for (size_t i = 0; i < changed.count; i++)
        weigh_link(search, changed.items[i]);
    pk_vector_fini(&changed);
    pk_vector_fini(&state->links);
}

static void join(struct search *search, const struct joining *joining)
{
    /* The chain with more links lives on, so that a link seldom changes hands. */
    bool keeps_x = search->states[joining->x].links.count >= search->states[joining->y].links.count;
    uint32_t kept = keeps_x ? joining->x : joining->y, gone = keeps_x ? joining->y : joining->x;
    struct shifts shifts = shifts_of(search, joining);
    struct pk_layout_chain *chain = &search->chains[kept];
    pk_layout_chain_append(chain, &search->chains[gone]);
    for (size_t i = 0; i < chain->nodes.count; i++) {
        struct block *block = &search->blocks[chain->nodes.items[i]];
        block->offset += shifts.of[piece_of(block, joining)];
        block->chain = kept;
    }
    hand_over(search, kept, gone);
}

static void join_while_it_gains(struct search *search)
{
    while (search->queue.count) {
        struct candidate top = search->queue.items[0];
        pk_heap_pop(&search->queue, greatest_gain_first);
        const struct link *link = &search->links.items[top.link];
        if (link->version != top.version)
            continue;
        struct joining best = best_joining(search, link);
        if (best.gain < top.gain && !is_in_a_hurry(search)) {
            search->work += WORK_OF_REQUEUING;
            enqueue(search, top.link, best.gain);
        } else if (best.gain > 0) {
            join(search, &best);
        }
    }
}

/* From the graph to the order */

static void add_jumps(struct search *search, const struct pk_layout_graph *graph)
{
    const struct pk_layout_edge *edges = graph->edges.items;
    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct pk_layout_edge *edge = &edges[i];
        bool is_conditional = (i > 0 && edge[-1].from == edge->from) ||
                              (i + 1 < graph->edges.count && edge[1].from == edge->from);
        double count = (double)edge->count;
        double score = edge->is_indirect ? NEAR_SCORE : is_conditional ? 1 : UNCONDITIONAL_SCORE;
        uint32_t link = link_between(search, edge->from, edge->to);
        *pk_vector_add(&search->links.items[link].jumps) =
            (struct jump){edge->from, edge->to, NEAR_SCORE * count, score * count};
    }
    for (uint32_t link = 0; link < search->links.count; link++)
        weigh_link(search, link);
}

/* The search moves blocks by changing their offsets, and leaves the chains' lists unsorted. */
static void sort_chain(const struct search *search, struct pk_layout_chain *chain)
{
    struct pk_sort_key *keys = pk_alloc(chain->nodes.count, sizeof *keys);
    uint32_t *nodes = chain->nodes.items;
    for (size_t i = 0; i < chain->nodes.count; i++)
        keys[i] = (struct pk_sort_key){search->blocks[nodes[i]].offset, .index = nodes[i]};
    pk_sort_keys(keys, chain->nodes.count);
    for (size_t i = 0; i < chain->nodes.count; i++)
        nodes[i] = keys[i].index;
    free(keys);
}

uint32_t *pk_ext_tsp_order(const struct pk_layout_graph *graph)
{
    size_t count = graph->nodes.count;
    assert(count);
    struct search search = {.blocks = pk_alloc(count, sizeof *search.blocks),
                            .chains = pk_layout_chains_new(graph),
                            .states = pk_alloc_zeroed(count, sizeof *search.states)};
    for (uint32_t i = 0; i < count; i++)
        search.blocks[i] = (struct block){.size = graph->nodes.items[i].size, .chain = i};
    add_jumps(&search, graph);
    join_while_it_gains(&search);

    for (size_t i = 0; i < count; i++) {
        sort_chain(&search, &search.chains[i]);
        pk_vector_fini(&search.states[i].inner);
        pk_vector_fini(&search.states[i].links);
    }
    uint32_t *order = pk_layout_chains_finish(search.chains, count, search.blocks[ENTRY].chain);
    for (size_t i = 0; i < search.links.count; i++)
        pk_vector_fini(&search.links.items[i].jumps);
    pk_table_fini(&search.links);
    pk_vector_fini(&search.queue);
    free(search.states);
    free(search.blocks);
    return order;
}
