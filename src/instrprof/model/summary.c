#include "instrprof/model/summary.h"

#include "base/parallel.h"

enum { BATCH = 8192, AHEAD = 16 };

struct pk_counter_sums {
    pk_u128 total;
    uint64_t functions, blocks, max_first, max_other;
    PK_CACHE_LINE_GAP;
};

struct pk_counter_tally pk_counter_tally_new(unsigned threads, bool finds_cutoffs)
{
    return (struct pk_counter_tally){threads, finds_cutoffs ? pk_histograms_new(threads) : NULL,
                                     pk_alloc_zeroed(threads, sizeof(struct pk_counter_sums))};
}

/* Most functions never run, and a count of 0 plays no part in a cutoff. */
uint64_t pk_counter_tally_add(const struct pk_counter_tally *tally,
                              const struct pk_instr_record *record, unsigned worker)
{
    if (pk_is_pseudo(record))
        return 0;
    struct pk_counter_sums *sums = &tally->sums[worker];
    uint64_t first = record->counters[0], other = 0;
    pk_u128 total = first;
    for (size_t i = 1; i < record->counter_count; i++) {
        total += record->counters[i];
        other = PK_MAX(other, record->counters[i]);
    }
    for (size_t i = 0; tally->histograms && total && i < record->counter_count; i++)
        pk_histogram_add(&tally->histograms[worker], record->counters[i]);
    sums->total += total;
    sums->functions++;
    sums->blocks += record->counter_count;
    sums->max_first = PK_MAX(sums->max_first, first);
    sums->max_other = PK_MAX(sums->max_other, other);
    return PK_MAX(first, other);
}

struct pk_summary pk_counter_tally_finish(struct pk_counter_tally *tally, struct pk_cutoff *cutoffs,
                                          size_t cutoff_count)
{
    struct pk_summary summary = {0};
    if (tally->histograms)
        pk_summarise(&summary, tally->histograms, tally->threads, cutoffs, cutoff_count);
    pk_u128 total = 0;
    summary.blocks = 0;
    for (const struct pk_counter_sums *sums = tally->sums; sums < tally->sums + tally->threads;
         sums++) {
        total += sums->total;
        summary.functions += sums->functions;
        summary.blocks += sums->blocks;
        summary.max_head = PK_MAX(summary.max_head, sums->max_first);
        summary.max_internal = PK_MAX(summary.max_internal, sums->max_other);
    }
    summary.total = (uint64_t)PK_MIN(total, UINT64_MAX);
    summary.max_count = PK_MAX(summary.max_head, summary.max_internal);
    free(tally->sums);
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
                                      pk_counter_tally_new(profile->threads, true)};
    pk_parallel_ranges(profile->threads, profile->records.count, BATCH, tally_range, &summarising);
    return pk_counter_tally_finish(&summarising.tally, NULL, 0);
}

void pk_instr_summaries_seen(struct pk_summary *summaries, const struct pk_instr_profile *profile,
                             const struct pk_summary *stored)
{
    for (enum pk_record_class records = 0; records < PK_RECORD_CLASSES; records++)
        summaries[records] =
            stored ? stored[records] : pk_instr_summary_of(profile, profile->flags, records);
}
