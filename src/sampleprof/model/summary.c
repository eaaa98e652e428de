#include "sampleprof/model/summary.h"

#include "base/parallel.h"
#include "base/sort.h"

/* One thread's part of the work. */
struct tally {
    struct pk_histogram *histogram;
    uint64_t max_head;
    PK_CACHE_LINE_GAP;
};

static void tally_body(struct tally *tally, const struct pk_body *body)
{
    pk_body_prefetch(body);
    for (size_t i = 0; i < body->line_count; i++)
        pk_histogram_add(tally->histogram, body->lines[i].count);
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

static struct pk_summary summarise(const struct pk_profile *profile, bool by_last_frame)
{
    struct pk_summary summary = {.functions = profile->functions.count};
    struct pk_histogram *histograms = pk_histograms_new(profile->threads);
    struct tally *tallies = pk_alloc_zeroed(profile->threads, sizeof *tallies);
    for (unsigned thread = 0; thread < profile->threads; thread++)
        tallies[thread].histogram = &histograms[thread];
    if (by_last_frame)
        summary.functions = tally_leaves(profile, tallies);
    else
        pk_profile_each(profile, tally_function, tallies);

    for (unsigned thread = 0; thread < profile->threads; thread++)
        summary.max_head = PK_MAX(summary.max_head, tallies[thread].max_head);
    pk_summarise(&summary, histograms, profile->threads, NULL, 0);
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
