#include "bisect/search.h"

#include "base/memory.h"

struct search {
    enum pk_guilt *guilt;
    bool *chosen;
    size_t count;
    pk_test_suspects_fn *test;
    void *context;
};

/* Tests the culprits so far, together with the first LENGTH suspects. */
static struct pk_error *test_prefix(const struct search *search, size_t length,
                                    enum pk_verdict *verdict)
{
    for (size_t i = 0; i < search->count; i++)
        search->chosen[i] = i < length || search->guilt[i] != PK_INNOCENT;
    return search->test(search->context, search->chosen, verdict);
}

/* The prefix of length BAD is bad, and that of length GOOD is not. */
struct bounds {
    size_t good, bad;
};

/* Tests in the middle of BOUNDS or, if that is untestable, a quarter in from either end. */
static struct pk_error *narrow(const struct search *search, struct bounds *bounds)
{
    size_t gap = bounds->bad - bounds->good;
    const size_t steps[] = {gap / 2, gap / 4, gap - gap / 4};
    for (size_t i = 0; i < PK_COUNT(steps); i++) {
        if (steps[i] == 0 || steps[i] == gap)
            continue;
        enum pk_verdict verdict;
        size_t length = bounds->good + steps[i];
        PK_TRY(test_prefix(search, length, &verdict));
        if (verdict != PK_UNTESTABLE) {
            size_t *bound = verdict == PK_BAD ? &bounds->bad : &bounds->good;
            *bound = length;
            break;
        }
    }
    return NULL;
}

static struct pk_error *gather_culprits(const struct search *search)
{
    for (size_t left = search->count; left;) {
        struct bounds bounds = {0, left};
        for (size_t gap = SIZE_MAX; bounds.bad - bounds.good < gap;) {
            gap = bounds.bad - bounds.good;
            PK_TRY(narrow(search, &bounds));
        }
        for (size_t i = bounds.good; i < bounds.bad; i++)
            search->guilt[i] = PK_GUILTY;
        enum pk_verdict verdict;
        PK_TRY(test_prefix(search, 0, &verdict));
        left = verdict == PK_BAD ? 0 : bounds.good;
    }
    return NULL;
}

/* Clears the COUNT culprits at INDEXES if the others are bad without them, or else tries halves. */
static struct pk_error *acquit(const struct search *search, const size_t *indexes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        search->guilt[indexes[i]] = PK_INNOCENT;
    enum pk_verdict verdict;
    PK_TRY(test_prefix(search, 0, &verdict));
    if (verdict == PK_BAD)
        return NULL;
    for (size_t i = 0; i < count; i++)
        search->guilt[indexes[i]] = verdict == PK_GOOD ? PK_GUILTY : PK_MAYBE_GUILTY;
    if (count == 1)
        return NULL;
    PK_TRY(acquit(search, indexes, count / 2));
    return acquit(search, indexes + count / 2, count - count / 2);
}

static struct pk_error *minimise(const struct search *search)
{
    size_t *indexes = pk_alloc(search->count, sizeof *indexes);
    struct pk_error *error = NULL;
    for (size_t before = SIZE_MAX; !error;) {
        size_t count = 0;
        for (size_t i = 0; i < search->count; i++)
            if (search->guilt[i] != PK_INNOCENT)
                indexes[count++] = i;
        if (count == before || count == 0)
            break;
        before = count;
        error = acquit(search, indexes, count);
    }
    free(indexes);
    return error;
}

struct pk_error *pk_find_culprits(enum pk_guilt *guilt, size_t count, pk_test_suspects_fn *test,
                                  void *context)
{
    for (size_t i = 0; i < count; i++)
        guilt[i] = PK_INNOCENT;
    struct search search = {guilt, pk_alloc(count, sizeof(bool)), count, test, context};
    struct pk_error *error = gather_culprits(&search);
    if (!error)
        error = minimise(&search);
    free(search.chosen);
    return error;
}
