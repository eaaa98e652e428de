#include "sampleprof/model/summary.h"

#include "base/parallel.h"
#include "base/sort.h"

static const uint32_t CUTOFFS[PK_CUTOFF_COUNT] = {
    10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
    800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999,
};

/* Most counts are small, and are tallied directly; the rest through a hash index. */
enum { SMALL_COUNTS = 1 << 14 };

/* How many lines have one count. */
struct bucket {
    uint64_t count, lines;
};

struct tally {
    uint32_t *small;
    PK_VECTOR(struct bucket) large;
    struct pk_index large_index;
    uint64_t max_head;
    PK_CACHE_LINE_GAP;
};

static void tally_large(struct tally *tally, uint64_t count)
{
    uint32_t hash = (uint32_t)pk_hash_pair(count, 0);
    struct pk_lookup lookup = pk_index_lookup(&tally->large_index, hash);
    for (uint32_t id; pk_lookup_next(&lookup, &id);) {
        if (tally->large.items[id].count == count) {
            tally->large.items[id].lines++;
            return;
        }
    }
    pk_index_add(&tally->large_index, hash, (uint32_t)tally->large.count);
    *pk_vector_add(&tally->large) = (struct bucket){count, 1};
}

static void tally_body(struct tally *tally, const struct pk_body *body)
{
    pk_body_prefetch(body);
    for (size_t i = 0; i < body->line_count; i++) {
        uint64_t count = body->lines[i].count;
        if (count < SMALL_COUNTS)
            tally->small[count]++;
        else
            tally_large(tally, count);
    }
    for (size_t i = 0; i < body->inlinee_count; i++)
        if (!pk_is_duplicate(&body->inlinees[i]))
            tally_body(tally, &body->inlinees[i]);
}

static void tally_function(void *context, struct pk_function *function, unsigned worker)
{
    struct tally *tally = (struct tally *)context + worker;
    tally->max_head = PK_MAX(tally->max_head, function->head);
    tally_body(tally, &function->body);
}

struct leaves {
    const struct pk_profile *profile;
    struct tally *tallies;
    struct pk_sort_key *keys; /* the functions, by name */
    PK_VECTOR(size_t) starts; /* of each name's run of keys, and the end of the last */
};

static void forget_checksums(struct pk_body *body)
{
    body->checksum = 0;
    for (size_t i = 0; i < body->inlinee_count; i++)
        forget_checksums(&body->inlinees[i]);
}

static void tally_leaf(void *context, size_t leaf, unsigned worker)
{
    const struct leaves *leaves = context;
    size_t first = leaves->starts.items[leaf], count = leaves->starts.items[leaf + 1] - first;
    struct pk_store scratch = {0};
    struct pk_function sum = {0};
    struct pk_body *copies = pk_alloc(count, sizeof *copies);
    for (size_t i = 0; i < count; i++) {
        const struct pk_function *function =
            &leaves->profile->functions.items[leaves->keys[first + i].index];
        sum.head = pk_saturating_add(sum.head, function->head);
        copies[i] = pk_body_copy(&function->body, &scratch);
        forget_checksums(&copies[i]);
    }
    pk_bodies_sum(copies, count, &scratch);
    sum.body = copies[0];
    tally_function(leaves->tallies, &sum, worker);
    free(copies);
    pk_arena_fini(&scratch.arena);
}

/* Returns the number of distinct leaves. */
static size_t tally_leaves(const struct pk_profile *profile, struct tally *tallies)
{
    size_t count = profile->functions.count;
    struct leaves leaves = {profile, tallies, pk_alloc(count, sizeof *leaves.keys), {0}};
    for (size_t i = 0; i < count; i++)
        leaves.keys[i] =
            (struct pk_sort_key){profile->functions.items[i].body.name, 0, (uint32_t)i};
    pk_sort_keys(leaves.keys, count);
    for (size_t i = 0; i <= count; i++)
        if (i == 0 || i == count || leaves.keys[i].major != leaves.keys[i - 1].major)
            *pk_vector_add(&leaves.starts) = i;
    size_t leaf_count = leaves.starts.count - 1;
    pk_parallel_each(profile->threads, leaf_count, tally_leaf, &leaves);
    pk_vector_fini(&leaves.starts);
    free(leaves.keys);
    return leaf_count;
}

static int larger_first(const void *left, const void *right)
{
    const struct bucket *a = left, *b = right;
    return PK_COMPARE(b->count, a->count);
}

/* BUCKETS fall by count, and a count may have several. */
static void find_cutoffs(struct pk_summary *summary, const struct bucket *buckets, size_t count)
{
    pk_u128 total = 0, taken = 0;
    for (size_t i = 0; i < count; i++) {
        total += (pk_u128)buckets[i].count * buckets[i].lines;
        summary->lines += buckets[i].lines;
    }
    summary->total = (uint64_t)PK_MIN(total, UINT64_MAX);
    summary->max_count = count ? buckets[0].count : 0;

    struct pk_cutoff reached = {0};
    for (size_t i = 0, next = 0; i < PK_CUTOFF_COUNT; i++) {
        pk_u128 wanted = total * CUTOFFS[i] / PK_CUTOFF_SCALE;
        while (next < count && taken < wanted) {
            reached.min_count = buckets[next].count;
            for (; next < count && buckets[next].count == reached.min_count; next++) {
                taken += (pk_u128)buckets[next].count * buckets[next].lines;
                reached.lines += buckets[next].lines;
            }
        }
        reached.cutoff = CUTOFFS[i];
        summary->cutoffs[i] = reached;
    }
}

static struct pk_summary summarise(const struct pk_profile *profile, bool by_last_frame)
{
    struct pk_summary summary = {.functions = profile->functions.count,
                                 .cutoff_count = PK_CUTOFF_COUNT};
    struct tally *tallies = pk_alloc_zeroed(profile->threads, sizeof *tallies);
    for (unsigned thread = 0; thread < profile->threads; thread++)
        tallies[thread].small = pk_alloc_zeroed(SMALL_COUNTS, sizeof *tallies->small);
    if (by_last_frame)
        summary.functions = tally_leaves(profile, tallies);
    else
        pk_profile_each(profile, tally_function, tallies);

    PK_VECTOR(struct bucket) buckets = {0};
    for (struct tally *tally = tallies; tally < tallies + profile->threads; tally++) {
        summary.max_head = PK_MAX(summary.max_head, tally->max_head);
        for (size_t i = 0; i < tally->large.count; i++)
            *pk_vector_add(&buckets) = tally->large.items[i];
        for (size_t count = SMALL_COUNTS; count-- > 0;)
            if (tally->small[count])
                *pk_vector_add(&buckets) = (struct bucket){count, tally->small[count]};
        free(tally->small);
        pk_vector_fini(&tally->large);
        pk_index_fini(&tally->large_index);
    }
    pk_sort(buckets.items, buckets.count, sizeof *buckets.items, larger_first);
    find_cutoffs(&summary, buckets.items, buckets.count);
    pk_vector_fini(&buckets);
    free(tallies);
    return summary;
}

struct pk_summary pk_summary_of(const struct pk_profile *profile)
{
    return summarise(profile, profile->flags & PK_CONTEXTS);
}

struct pk_summary pk_summary_of_each_context(const struct pk_profile *profile)
{
    return summarise(profile, false);
}

uint64_t pk_summary_threshold(const struct pk_summary *summary, uint64_t cutoff)
{
    for (size_t i = 0; i < summary->cutoff_count; i++)
        if (summary->cutoffs[i].cutoff >= cutoff || i + 1 == summary->cutoff_count)
            return summary->cutoffs[i].min_count;
    return 0;
}
