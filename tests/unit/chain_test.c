#include "stale/chain.h"
#include "unit.h"

enum { ROUNDS = 3000, SIDE = 6, MOST_PAIRS = 10 };

static uint32_t random_below(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % limit;
}

/* The score of the PAIRS that CHOSEN has a bit for; INT64_MIN if they cross. */
static int64_t score_of(const struct pk_anchor_pair *pairs, size_t count, unsigned chosen,
                        struct pk_chain_ends ends)
{
    const struct pk_anchor_pair *last = NULL;
    int32_t shift = ends.first_shift;
    int64_t score = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(chosen >> i & 1))
            continue;
        if (last &&
            (last->old_index >= pairs[i].old_index || last->new_index >= pairs[i].new_index))
            return INT64_MIN;
        last = &pairs[i];
        score += last->weight - (last->shift == shift ? 0 : PK_SHIFT_COST);
        shift = last->shift;
    }
    return score + (shift == ends.last_shift ? ends.last_bonus : 0);
}

static void add_random_pairs(pk_anchor_pairs *pairs, uint64_t *seed)
{
    for (uint32_t i = 0; i < SIDE * SIDE && pairs->count < MOST_PAIRS; i++) {
        uint32_t from = i / SIDE, to = i % SIDE;
        if (random_below(seed, 4) == 0)
            *pk_vector_add(pairs) = (struct pk_anchor_pair){
                from, to, (int32_t)to - (int32_t)from, 1 + (int32_t)random_below(seed, 32), NULL};
    }
}

TEST(no_subset_beats_the_chain)
{
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        pk_anchor_pairs pairs = {0};
        add_random_pairs(&pairs, &seed);
        struct pk_chain_ends ends = {(int32_t)random_below(&seed, 3) - 1,
                                     (int32_t)random_below(&seed, 5) - 2,
                                     (int32_t)random_below(&seed, PK_SHIFT_COST + 1)};
        int64_t best = 0;
        for (unsigned chosen = 0; chosen < 1U << pairs.count; chosen++)
            best = PK_MAX(best, score_of(pairs.items, pairs.count, chosen, ends));
        pk_keep_best_chain(&pairs, ends);
        assert_int_equal(score_of(pairs.items, pairs.count, ~0U, ends), best);
        pk_vector_fini(&pairs);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_subset_beats_the_chain)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
