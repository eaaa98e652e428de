#include "sampleprof/model/summary.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "sampleprof/model/visit.h"

/* One thread's part of the work. */
struct pk_tally {
    struct pk_histogram *histogram;
    uint64_t functions, max_head;
    struct pk_sample_census census;

    /* For the contexts of one function. */
    PK_VECTOR(struct pk_body) sums;
    struct pk_store store; /* of those */
    struct pk_unpacker unpacker;
};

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

struct pk_summary pk_summary_of_tallies(struct pk_tally *tallies, unsigned threads)
{
    struct pk_summary summary = {0};
    for (unsigned thread = 0; thread < threads; thread++) {
        summary.functions += tallies[thread].functions;
        summary.max_head = PK_MAX(summary.max_head, tallies[thread].max_head);
        pk_vector_fini(&tallies[thread].sums);
        pk_arena_fini(&tallies[thread].store.arena);
        pk_unpacker_fini(&tallies[thread].unpacker);
    }
    pk_summarise(&summary, tallies[0].histogram, threads, NULL, 0);
    free(tallies);
    return summary;
}

PK_INLINE void count_items(struct pk_sample_census *census, const struct pk_body *body)
{
    census->inlinees += body->inlinee_count;
    census->lines += body->line_count;
    census->targets += body->target_count;
    census->vtables += body->vtable_count;
}

/* HISTOGRAM is NULL inside a duplicate. */
static void tally_body(struct pk_histogram *histogram, struct pk_sample_census *census,
                       const struct pk_body *body)
{
    uint64_t line_counts = census->line_counts;
    for (size_t i = 0; i < body->line_count; i++) {
        pk_add_to(&line_counts, body->lines[i].count);
        if (PK_LIKELY(histogram))
            pk_histogram_add(histogram, body->lines[i].count);
    }
    count_items(census, body);
    census->line_counts = line_counts;
    for (size_t i = 0; i < body->inlinee_count; i++)
        tally_body(pk_is_duplicate(&body->inlinees[i]) ? NULL : histogram, census,
                   &body->inlinees[i]);
}

struct summing {
    const struct pk_profile *profile;
    struct pk_tally *tallies;
    struct pk_sort_key *keys; /* the contexts, by name */
    PK_VECTOR(size_t) starts; /* of each name's run of keys, and the end of the last */
};

static void tally_function(void *context, struct pk_visit *visit)
{
    const struct summing *summing = context;
    struct pk_tally *tally = &summing->tallies[visit->worker];
    pk_tally_lines(summing->tallies, visit->worker, visit->function->head, NULL, 0);
    tally_body(tally->histogram, &tally->census, pk_visited_body(visit));
}

/* Leaves what a summary needs, so that inlinees add up whatever their checksums. */
static void count_and_strip(void *context, struct pk_body *body)
{
    struct pk_sample_census *census = context;
    count_items(census, body);
    for (size_t i = 0; i < body->line_count; i++)
        pk_add_to(&census->line_counts, body->lines[i].count);
    body->checksum = body->target_count = body->vtable_count = 0;
}

static void tally_contexts_of_name(void *context, size_t run, unsigned worker)
{
    const struct summing *summing = context;
    struct pk_tally *tally = &summing->tallies[worker];
    const struct pk_function *functions = summing->profile->functions.items;
    size_t last = summing->profile->functions.count - 1;
    uint64_t head = 0;
    tally->sums.count = 0;
    pk_arena_clear(&tally->store.arena);
    for (size_t i = summing->starts.items[run]; i < summing->starts.items[run + 1]; i++) {
        const struct pk_function *function = &functions[summing->keys[i].index];
        __builtin_prefetch(&functions[summing->keys[PK_MIN(i + 8, last)].index].packed);
        __builtin_prefetch(functions[summing->keys[PK_MIN(i + 4, last)].index].packed);
        pk_add_to(&head, function->head);
        struct pk_body *body = pk_unpack(&tally->unpacker, function);
        pk_body_walk(body, PK_WITH_DUPLICATES, count_and_strip, &tally->census);
        struct pk_body *sum = tally->sums.count ? pk_vector_last(&tally->sums) : NULL;
        if (sum && !body->inlinee_count && pk_body_is_cheap_to_add(sum, body))
            pk_body_add(sum, body, &tally->store);
        else
            *pk_vector_add(&tally->sums) = pk_body_copy(body, &tally->store);
    }
    pk_bodies_sum(tally->sums.items, tally->sums.count, &tally->store);
    pk_tally_lines(summing->tallies, worker, head, NULL, 0);
    tally_body(tally->histogram, &(struct pk_sample_census){0}, pk_vector_at(&tally->sums, 0));
}

static void tally_by_name(struct summing *summing)
{
    const struct pk_profile *profile = summing->profile;
    size_t count = profile->functions.count;
    struct pk_sort_key *keys = summing->keys = pk_alloc(count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = (struct pk_sort_key){profile->functions.items[i].name, 0, (uint32_t)i};
    pk_sort_keys(keys, count);
    for (size_t i = 0; i <= count; i++)
        if (i == 0 || i == count || keys[i].major != keys[i - 1].major)
            *pk_vector_add(&summing->starts) = i;
    pk_parallel_each(profile->threads, summing->starts.count - 1, tally_contexts_of_name, summing);
    pk_vector_fini(&summing->starts);
    free(keys);
}

static struct pk_summary summarise(const struct pk_profile *profile, bool joins_contexts,
                                   struct pk_sample_census *census)
{
    struct summing summing = {profile, .tallies = pk_tallies_new(profile->threads)};
    if (joins_contexts)
        tally_by_name(&summing);
    else
        pk_profile_visit(profile, tally_function, &summing);
    for (unsigned thread = 0; census && thread < profile->threads; thread++) {
        const struct pk_sample_census *part = &summing.tallies[thread].census;
        census->inlinees += part->inlinees;
        census->lines += part->lines;
        census->targets += part->targets;
        census->vtables += part->vtables;
        pk_add_to(&census->line_counts, part->line_counts);
    }
    return pk_summary_of_tallies(summing.tallies, profile->threads);
}

struct pk_summary pk_summary_of(const struct pk_profile *profile)
{
    return pk_summary_with_census(profile, NULL);
}

struct pk_summary pk_summary_with_census(const struct pk_profile *profile,
                                         struct pk_sample_census *census)
{
    return summarise(profile, profile->flags & PK_CONTEXTS, census);
}

struct pk_summary pk_summary_of_each_context(const struct pk_profile *profile)
{
    return summarise(profile, false, NULL);
}
