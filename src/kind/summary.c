#include "kind/summary.h"

#include "base/sort.h"

static const uint32_t CUTOFFS[PK_CUTOFF_COUNT] = {
    10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
    800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999,
};

uint64_t pk_summary_threshold(const struct pk_summary *summary, uint64_t cutoff)
{
    for (size_t i = 0; i < summary->cutoff_count; i++)
        if (summary->cutoffs[i].cutoff >= cutoff || i + 1 == summary->cutoff_count)
            return summary->cutoffs[i].min_count;
    return 0;
}

struct pk_histogram *pk_histograms_new(unsigned threads)
{
    struct pk_histogram *histograms = pk_alloc_zeroed(threads, sizeof *histograms);
    for (unsigned i = 0; i < threads; i++)
        histograms[i].small = pk_alloc_zeroed(PK_SMALL_COUNTS, sizeof *histograms->small);
    return histograms;
}

void pk_histogram_add_large(struct pk_histogram *histogram, uint64_t count)
{
    uint32_t id = pk_table_find(&histogram->large, &count);
    if (id == PK_NONE)
        id = pk_table_add(&histogram->large, ((struct pk_bucket){.key = count}));
    pk_vector_at(&histogram->large, id)->blocks++;
}

static int larger_first(const void *left, const void *right)
{
    return pk_compare_starts(right, left);
}

struct pk_distribution pk_distribution_of(struct pk_histogram *histograms, unsigned threads)
{
    struct pk_distribution all = {0};
    for (struct pk_histogram *histogram = histograms; histogram < histograms + threads;
         histogram++) {
        for (size_t i = 0; i < histogram->large.count; i++)
            *pk_vector_add(&all.buckets) = histogram->large.items[i];
        for (size_t count = PK_SMALL_COUNTS; count-- > 0;)
            if (histogram->small[count])
                *pk_vector_add(&all.buckets) = (struct pk_bucket){count, histogram->small[count]};
        free(histogram->small);
        pk_table_fini(&histogram->large);
    }
    free(histograms);
    pk_sort(all.buckets.items, all.buckets.count, sizeof *all.buckets.items, larger_first);
    for (size_t i = 0; i < all.buckets.count; i++)
        all.total += (pk_u128)all.buckets.items[i].key * all.buckets.items[i].blocks;
    return all;
}

void pk_find_cutoffs(const struct pk_distribution *distribution, struct pk_cutoff *cutoffs,
                     size_t count)
{
    const struct pk_bucket *buckets = distribution->buckets.items;
    size_t next = 0, end = distribution->buckets.count;
    struct pk_cutoff reached = {0};
    pk_u128 taken = 0;
    for (size_t i = 0; i < count; i++) {
        reached.cutoff = cutoffs[i].cutoff;
        pk_u128 wanted = distribution->total * reached.cutoff / PK_CUTOFF_SCALE;
        while (next < end && taken < wanted) {
            reached.min_count = buckets[next].key;
            for (; next < end && buckets[next].key == reached.min_count; next++) {
                taken += (pk_u128)buckets[next].key * buckets[next].blocks;
                reached.blocks += buckets[next].blocks;
            }
        }
        cutoffs[i] = reached;
    }
}

void pk_summarise(struct pk_summary *summary, const struct pk_distribution *distribution)
{
    summary->total = (uint64_t)PK_MIN(distribution->total, UINT64_MAX);
    summary->max_count = distribution->buckets.count ? distribution->buckets.items[0].key : 0;
    summary->blocks = 0;
    for (size_t i = 0; i < distribution->buckets.count; i++)
        summary->blocks += distribution->buckets.items[i].blocks;
    summary->cutoff_count = PK_CUTOFF_COUNT;
    for (size_t i = 0; i < PK_CUTOFF_COUNT; i++)
        summary->cutoffs[i].cutoff = CUTOFFS[i];
    pk_find_cutoffs(distribution, summary->cutoffs, PK_CUTOFF_COUNT);
}

void pk_put_llvm_summary(struct pk_buffer *out, const struct pk_summary *summary,
                         uint64_t max_internal)
{
    pk_put_format(out, "Total functions: %" PRIu64 "\n", summary->functions);
    pk_put_format(out, "Maximum function count: %" PRIu64 "\n", summary->max_head);
    pk_put_format(out, "Maximum internal block count: %" PRIu64 "\n", max_internal);
    pk_put_format(out, "Total number of blocks: %" PRIu64 "\n", summary->blocks);
    pk_put_format(out, "Total count: %" PRIu64 "\n", summary->total);
}

void pk_put_llvm_cutoffs(struct pk_buffer *out, const struct pk_cutoff *cutoffs, size_t count,
                         uint64_t all_blocks)
{
    pk_put_string(out, "Detailed summary:\n");
    for (const struct pk_cutoff *cutoff = cutoffs; cutoff < cutoffs + count; cutoff++) {
        /* Single precision, as in LLVM, decides the last digit. */
        float share = all_blocks ? 100.0F * (float)cutoff->blocks / (float)all_blocks : 0;
        pk_put_format(out,
                      "%" PRIu64 " blocks (%.2f%%) with count >= %" PRIu64
                      " account for %g%% of the total counts.\n",
                      cutoff->blocks, (double)share, cutoff->min_count,
                      pk_percent(cutoff->cutoff, PK_CUTOFF_SCALE));
    }
}
