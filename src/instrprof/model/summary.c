#include "instrprof/model/summary.h"

#include "base/parallel.h"

enum { BATCH = 8192, AHEAD = 16 };

struct pk_tally_maxima {
    uint64_t functions, first, other;
    PK_CACHE_LINE_GAP;
};

struct pk_counter_tally pk_counter_tally_new(unsigned threads)
{
    return (struct pk_counter_tally){threads, pk_histograms_new(threads),
                                     pk_alloc_zeroed(threads, sizeof(struct pk_tally_maxima))};
}

void pk_counter_tally_add(const struct pk_counter_tally *tally,
                          const struct pk_instr_record *record, unsigned worker)
{
    if (pk_is_pseudo(record))
        return;
    struct pk_tally_maxima *maxima = &tally->maxima[worker];
    uint64_t other = maxima->other;
    pk_histogram_add(&tally->histograms[worker], record->counters[0]);
    for (size_t i = 1; i < record->counter_count; i++) {
        pk_histogram_add(&tally->histograms[worker], record->counters[i]);
        other = PK_MAX(other, record->counters[i]);
    }
    maxima->functions++;
    maxima->first = PK_MAX(maxima->first, record->counters[0]);
    maxima->other = other;
}

struct pk_summary pk_counter_tally_finish(struct pk_counter_tally *tally, struct pk_cutoff *cutoffs,
                                          size_t cutoff_count)
{
    struct pk_summary summary = {0};
    for (unsigned i = 0; i < tally->threads; i++) {
        summary.functions += tally->maxima[i].functions;
        summary.max_head = PK_MAX(summary.max_head, tally->maxima[i].first);
        summary.max_internal = PK_MAX(summary.max_internal, tally->maxima[i].other);
    }
    struct pk_distribution distribution = pk_distribution_of(tally->histograms, tally->threads);
    pk_summarise(&summary, &distribution);
    pk_find_cutoffs(&distribution, cutoffs, cutoff_count);
    pk_vector_fini(&distribution.buckets);
    free(tally->maxima);
    *tally = (struct pk_counter_tally){0};
    return summary;
}

struct summarising {
    const struct pk_instr_record *records;
    uint32_t flags;
    bool wants_cs;
    struct pk_counter_tally tally;
};

static void tally_range(void *context, size_t first, size_t end, unsigned worker)
{
    const struct summarising *summarising = context;
    const struct pk_instr_record *records = summarising->records;
    for (size_t i = first; i < end; i++) {
        if (i + AHEAD < end)
            __builtin_prefetch(records[i + AHEAD].counters);
        if (pk_is_cs_record(summarising->flags, &records[i]) == summarising->wants_cs)
            pk_counter_tally_add(&summarising->tally, &records[i], worker);
    }
}

struct pk_summary pk_instr_summary_of(const struct pk_instr_profile *profile, uint32_t flags,
                                      enum pk_record_class class)
{
    struct summarising summarising = {profile->records.items, flags, class == PK_CS_RECORDS,
                                      pk_counter_tally_new(profile->threads)};
    pk_parallel_ranges(profile->threads, profile->records.count, BATCH, tally_range, &summarising);
    return pk_counter_tally_finish(&summarising.tally, NULL, 0);
}
