#include "stale/chain.h"

#include <string.h>

/* A chain, known by its last pair. */
struct chain {
    int64_t score;
    size_t last; /* one more than the pair's index; 0 for the empty chain */
};

struct chains {
    const struct pk_anchor_pair *pairs;
    struct pk_chain_ends ends;
    struct chain *before; /* by pair: the chain that it extends */
    struct chain *by_new; /* a Fenwick tree, for the best chain that ends below some new index */
    size_t new_count;
    struct chain *by_shift; /* the best chain that ends with each shift, from least_shift on */
    int32_t least_shift;
};

static struct chain better(struct chain a, struct chain b)
{
    return b.score > a.score ? b : a;
}

static struct chain best_below(const struct chains *chains, size_t new_index)
{
    struct chain best = {0};
    for (; new_index; new_index &= new_index - 1)
        best = better(best, chains->by_new[new_index - 1]);
    return best;
}

/* The best chain below NEW_INDEX to go on with SHIFT, if changing to that costs COST. */
static struct chain best_to_extend(const struct chains *chains, size_t new_index, int32_t shift,
                                   int32_t cost)
{
    struct chain best = best_below(chains, new_index);
    best.score -= cost;
    if (shift == chains->ends.first_shift)
        best = better((struct chain){0}, best);
    struct chain alike = chains->by_shift[shift - chains->least_shift];
    if (alike.last && chains->pairs[alike.last - 1].new_index < new_index)
        best = better(alike, best);
    return best;
}

static void record(struct chains *chains, size_t index)
{
    const struct pk_anchor_pair *pair = &chains->pairs[index];
    struct chain chain = {chains->before[index].score + pair->weight, index + 1};
    for (size_t node = pair->new_index; node < chains->new_count; node |= node + 1)
        chains->by_new[node] = better(chains->by_new[node], chain);
    struct chain *alike = &chains->by_shift[pair->shift - chains->least_shift];
    *alike = alike->last ? better(*alike, chain) : chain;
}

static void keep_chain(pk_anchor_pairs *pairs, const struct chain *before, struct chain chain)
{
    size_t first = pairs->count;
    /* Backwards, so that no pair is overwritten before it has been taken. */
    for (; chain.last; chain = before[chain.last - 1])
        pairs->items[--first] = pairs->items[chain.last - 1];
    pairs->count -= first;
    memmove(pairs->items, pairs->items + first, pairs->count * sizeof *pairs->items);
}

void pk_keep_best_chain(pk_anchor_pairs *pairs, struct pk_chain_ends ends)
{
    const struct pk_anchor_pair *items = pairs->items;
    if (pairs->count == 0)
        return;
    struct chains chains = {items, ends, .least_shift = ends.last_shift};
    int32_t greatest_shift = ends.last_shift;
    for (size_t i = 0; i < pairs->count; i++) {
        chains.least_shift = PK_MIN(chains.least_shift, items[i].shift);
        greatest_shift = PK_MAX(greatest_shift, items[i].shift);
        chains.new_count = PK_MAX(chains.new_count, (size_t)items[i].new_index + 1);
    }
    int32_t shift_count = greatest_shift - chains.least_shift + 1;
    chains.before = pk_alloc(pairs->count, sizeof(struct chain));
    chains.by_new = pk_alloc_zeroed(chains.new_count, sizeof(struct chain));
    chains.by_shift = pk_alloc_zeroed((size_t)shift_count, sizeof(struct chain));

    /* An old item's pairs are recorded together, so that none extends another. */
    for (size_t first = 0, end = 0; first < pairs->count;) {
        for (; end < pairs->count && items[end].old_index == items[first].old_index; end++)
            chains.before[end] =
                best_to_extend(&chains, items[end].new_index, items[end].shift, PK_SHIFT_COST);
        for (; first < end; first++)
            record(&chains, first);
    }
    keep_chain(pairs, chains.before,
               best_to_extend(&chains, chains.new_count, ends.last_shift, ends.last_bonus));
    free(chains.before);
    free(chains.by_new);
    free(chains.by_shift);
}
