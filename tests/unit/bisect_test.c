#include "base/index.h"
#include "bisect/search.h"
#include "unit.h"

enum { SUSPECTS = 11, ALL = (1 << SUSPECTS) - 1 };

/* Any verdict for any subset, but for the two ends. */
static enum pk_verdict verdict_of(uint64_t seed, unsigned subset)
{
    if (subset == 0 || subset == ALL)
        return subset ? PK_BAD : PK_GOOD;
    return (enum pk_verdict)(pk_hash_pair(seed, subset) % 3);
}

static struct pk_error *test_subset(void *seed, const bool *chosen, enum pk_verdict *verdict)
{
    unsigned subset = 0;
    for (unsigned i = 0; i < SUSPECTS; i++)
        subset |= (unsigned)chosen[i] << i;
    *verdict = verdict_of(*(const uint64_t *)seed, subset);
    return NULL;
}

TEST(the_culprits_are_bad_and_each_is_needed_whatever_the_test_says)
{
    for (uint64_t seed = 0; seed < 3000; seed++) {
        enum pk_guilt guilt[SUSPECTS];
        assert_ok(pk_find_culprits(guilt, SUSPECTS, test_subset, &seed));
        unsigned culprits = 0;
        for (unsigned i = 0; i < SUSPECTS; i++)
            culprits |= (unsigned)(guilt[i] != PK_INNOCENT) << i;
        assert_int_equal(verdict_of(seed, culprits), PK_BAD);
        for (unsigned i = 0; i < SUSPECTS; i++)
            if (guilt[i] != PK_INNOCENT)
                assert_int_equal(verdict_of(seed, culprits & ~(1U << i)),
                                 guilt[i] == PK_GUILTY ? PK_GOOD : PK_UNTESTABLE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_culprits_are_bad_and_each_is_needed_whatever_the_test_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
