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

/*
 * The counts in bands, the largest first. Each small count has a band of its own. Large counts
 * share a band if their leading bits are the same, and only a band in which a cutoff falls is ever
 * sorted.
 */
enum { BAND_BITS = 7, LARGE_BANDS = 64 << BAND_BITS };

struct band {
    pk_u128 sum;
    uint64_t blocks;
    uint64_t *counts; /* NULL for a small count */
};

typedef PK_VECTOR(struct band) band_vector;

static size_t band_of(uint64_t large_count)
{
    int zeros = __builtin_clzll(large_count);
    return (size_t)zeros << BAND_BITS | (size_t)(~(large_count << zeros << 1) >> (64 - BAND_BITS));
}

/* Returns the memory of the bands' counts, to be freed. */
static uint64_t *add_large_bands(band_vector *bands, const struct pk_histogram *histograms,
                                 unsigned threads)
{
    size_t large = 0;
    for (unsigned i = 0; i < threads; i++)
        large += histograms[i].large.count;
    if (!large)
        return NULL;
    struct band *all = pk_alloc_zeroed(LARGE_BANDS, sizeof *all);
    for (const struct pk_histogram *histogram = histograms; histogram < histograms + threads;
         histogram++) {
        for (size_t i = 0; i < histogram->large.count; i++) {
            struct band *band = &all[band_of(histogram->large.items[i])];
            band->sum += histogram->large.items[i];
            band->blocks++;
        }
    }
    uint64_t *counts = pk_alloc(large, sizeof *counts), *next = counts;
    for (struct band *band = all; band < all + LARGE_BANDS; next += band++->blocks) {
        band->counts = next;
        if (band->blocks)
            *pk_vector_add(bands) = *band;
    }
    for (const struct pk_histogram *histogram = histograms; histogram < histograms + threads;
         histogram++)
        for (size_t i = 0; i < histogram->large.count; i++)
            *all[band_of(histogram->large.items[i])].counts++ = histogram->large.items[i];
    free(all);
    return counts;
}

static void add_small_bands(band_vector *bands, const struct pk_histogram *histograms,
                            unsigned threads)
{
    for (size_t count = PK_SMALL_COUNTS; count-- > 0;) {
        uint64_t blocks = 0;
        for (unsigned i = 0; i < threads; i++)
            blocks += histograms[i].small[count];
        if (blocks)
            *pk_vector_add(bands) = (struct band){(pk_u128)blocks * count, blocks, NULL};
    }
}

/* Takes the largest counts until they sum to WANTED, and all that equal the last of those. */
static void find_cutoff(const struct band *bands, pk_u128 wanted, struct pk_cutoff *cutoff)
{
    cutoff->min_count = cutoff->blocks = 0;
    if (!wanted || !bands)
        return;
    const struct band *band = bands;
    for (; band->sum < wanted; band++) {
        wanted -= band->sum;
        cutoff->blocks += band->blocks;
    }
    if (!band->counts) {
        cutoff->min_count = (uint64_t)(band->sum / band->blocks);
        cutoff->blocks += band->blocks;
        return;
    }
    pk_sort(band->counts, (size_t)band->blocks, sizeof *band->counts, pk_compare_falling);
    pk_u128 taken = 0;
    for (size_t i = 0; i < band->blocks && (taken < wanted || band->counts[i] == cutoff->min_count);
         i++) {
        taken += cutoff->min_count = band->counts[i];
        cutoff->blocks++;
    }
}

void pk_summarise(struct pk_summary *summary, struct pk_histogram *histograms, unsigned threads,
                  struct pk_cutoff *more, size_t more_count)
{
    band_vector list = {0};
    uint64_t *counts = add_large_bands(&list, histograms, threads);
    add_small_bands(&list, histograms, threads);
    const struct band *bands = list.items;
    for (unsigned i = 0; i < threads; i++) {
        free(histograms[i].small);
        pk_vector_fini(&histograms[i].large);
    }
    free(histograms);

    pk_u128 total = 0;
    summary->blocks = 0;
    for (size_t band = 0; band < list.count; band++) {
        total += bands[band].sum;
        summary->blocks += bands[band].blocks;
    }
    struct pk_cutoff largest;
    find_cutoff(bands, total > 0, &largest);
    summary->max_count = largest.min_count;
    summary->total = (uint64_t)PK_MIN(total, UINT64_MAX);
    summary->cutoff_count = PK_CUTOFF_COUNT;
    for (size_t i = 0; i < PK_CUTOFF_COUNT; i++) {
        summary->cutoffs[i].cutoff = CUTOFFS[i];
        find_cutoff(bands, total * CUTOFFS[i] / PK_CUTOFF_SCALE, &summary->cutoffs[i]);
    }
    for (size_t i = 0; i < more_count; i++)
        find_cutoff(bands, total * more[i].cutoff / PK_CUTOFF_SCALE, &more[i]);
    free(counts);
    pk_vector_fini(&list);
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
