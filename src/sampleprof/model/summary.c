#include "sampleprof/model/summary.h"

#include "base/parallel.h"
#include "base/sort.h"

enum { AHEAD = 4 };

/* One thread's part of the work. */
struct pk_tally {
    struct pk_histogram *histogram;
    uint64_t functions, max_head;
    PK_CACHE_LINE_GAP;
};

static void tally_body(struct pk_tally *tally, const struct pk_body *body)
{
    pk_body_prefetch(body);
    for (size_t i = 0; i < body->line_count; i++)
        pk_histogram_add(tally->histogram, body->lines[i].count);
    for (size_t i = 0; i < body->inlinee_count; i++)
        if (!pk_is_duplicate(&body->inlinees[i]))
            tally_body(tally, &body->inlinees[i]);
}

struct pk_tally *pk_tallies_new(unsigned threads)
{
    struct pk_histogram *histograms = pk_histograms_new(threads);
    struct pk_tally *tallies = pk_alloc_zeroed(threads, sizeof *tallies);
    for (unsigned thread = 0; thread < threads; thread++)
        tallies[thread].histogram = &histograms[thread];
    return tallies;
}

void pk_tally_lines(struct pk_tally *tallies, unsigned worker, uint64_t head,
                    const uint64_t *counts, size_t count)
{
    struct pk_tally *tally = &tallies[worker];
    tally->functions++;
    tally->max_head = PK_MAX(tally->max_head, head);
    for (size_t i = 0; i < count; i++)
        pk_histogram_add(tally->histogram, counts[i]);
}

void pk_tally_function(struct pk_tally *tallies, unsigned worker, uint64_t head,
                       const struct pk_body *body)
{
    pk_tally_lines(tallies, worker, head, NULL, 0);
    tally_body(&tallies[worker], body);
}

struct pk_summary pk_summary_of_tallies(struct pk_tally *tallies, unsigned threads)
{
    struct pk_summary summary = {0};
    for (unsigned thread = 0; thread < threads; thread++) {
        summary.functions += tallies[thread].functions;
        summary.max_head = PK_MAX(summary.max_head, tallies[thread].max_head);
    }
    pk_summarise(&summary, tallies[0].histogram, threads, NULL, 0);
    free(tallies);
    return summary;
}

struct leaves {
    const struct pk_profile *profile;
    struct pk_tally *tallies;
    struct pk_sort_key *keys; /* the functions, by name */
    PK_VECTOR(size_t) starts; /* of each name's run of keys, and the end of the last */
};

static void forget_checksums(struct pk_body *body)
{
    body->checksum = 0;
    for (size_t i = 0; i < body->inlinee_count; i++)
        forget_checksums(&body->inlinees[i]);
}

/* Whether adding BODY to SUM takes no longer than a copy of BODY would, and no copy of inlinees. */
static bool is_cheap_to_add(const struct pk_body *sum, const struct pk_body *body)
{
    enum { MAX_RATIO = 4 };
    return !body->inlinee_count && sum->line_count / MAX_RATIO <= body->line_count;
}

static void tally_leaf(void *context, size_t leaf, unsigned worker)
{
    const struct leaves *leaves = context;
    size_t first = leaves->starts.items[leaf], end = leaves->starts.items[leaf + 1];
    const struct pk_function *functions = leaves->profile->functions.items;
    struct pk_store scratch = {0};
    uint64_t head = 0;
    PK_VECTOR(struct pk_body) sums = {0};
    for (size_t i = first; i < end; i++) {
        const struct pk_function *function = &functions[leaves->keys[i].index];
        __builtin_prefetch(
            &functions[leaves->keys[PK_MIN(i + 2 * AHEAD, end - 1)].index].body.lines);
        __builtin_prefetch(functions[leaves->keys[PK_MIN(i + AHEAD, end - 1)].index].body.lines);
        head = pk_saturating_add(head, function->head);
        struct pk_body body = function->body;
        body.target_count = body.vtable_count = 0;
        if (sums.count && is_cheap_to_add(pk_vector_last(&sums), &body)) {
            pk_body_add(pk_vector_last(&sums), &body, &scratch);
        } else {
            *pk_vector_add(&sums) = pk_body_copy(&body, &scratch);
            forget_checksums(pk_vector_last(&sums));
        }
    }
    pk_bodies_sum(sums.items, sums.count, &scratch);
    pk_tally_function(leaves->tallies, worker, head, pk_vector_at(&sums, 0));
    pk_vector_fini(&sums);
    pk_arena_fini(&scratch.arena);
}

static void tally_leaves(const struct pk_profile *profile, struct pk_tally *tallies)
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
    pk_parallel_each(profile->threads, leaves.starts.count - 1, tally_leaf, &leaves);
    pk_vector_fini(&leaves.starts);
    free(leaves.keys);
}

struct pk_summary pk_summary_of(const struct pk_profile *profile)
{
    if (!(profile->flags & PK_CONTEXTS))
        return pk_summary_of_each_context(profile);
    struct pk_tally *tallies = pk_tallies_new(profile->threads);
    tally_leaves(profile, tallies);
    return pk_summary_of_tallies(tallies, profile->threads);
}

struct walk {
    struct pk_tally *tallies;
    struct pk_unpacker *unpackers;
};

static void tally_context(void *context, struct pk_function *function, unsigned worker)
{
    const struct walk *walk = context;
    struct pk_body body = pk_unpack(&walk->unpackers[worker], &function->body, function->packed);
    pk_tally_function(walk->tallies, worker, function->head, &body);
}

struct pk_summary pk_summary_of_each_context(const struct pk_profile *profile)
{
    struct walk walk = {pk_tallies_new(profile->threads), pk_unpackers_new(profile->threads)};
    pk_profile_each_packed(profile, tally_context, &walk);
    pk_unpackers_free(walk.unpackers, profile->threads);
    return pk_summary_of_tallies(walk.tallies, profile->threads);
}
