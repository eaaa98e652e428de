/* The distribution of a profile's counts, from which compilers tell hot code from cold. */
#ifndef PK_KIND_SUMMARY_H
#define PK_KIND_SUMMARY_H

#include "base/buffer.h"
#include "base/vector.h"

/* Cutoffs are shares of the sum of all counts, in millionths. */
enum { PK_CUTOFF_SCALE = 1000000, PK_HOT_CUTOFF = 990000, PK_COLD_CUTOFF = 999999 };
enum { PK_CUTOFF_COUNT = 16 };

/* The BLOCKS hottest blocks, each counted at least MIN_COUNT times, hold CUTOFF of the sum. */
struct pk_cutoff {
    uint64_t cutoff, min_count, blocks;
};

/* A block is what has a count: a line, a probe or a counter. */
struct pk_summary {
    uint64_t total, max_count, blocks, functions;
    uint64_t max_head;     /* the largest head count, or the largest first counter */
    uint64_t max_internal; /* the largest of the other counters; 0 in a sample profile */
    size_t cutoff_count;
    struct pk_cutoff cutoffs[PK_CUTOFF_COUNT];
};

/* The least count at the first cutoff that reaches CUTOFF, or at the last. */
uint64_t pk_summary_threshold(const struct pk_summary *summary, uint64_t cutoff);

/* One thread's tally of counts. Most counts are small, and are tallied directly. */
enum { PK_SMALL_COUNTS = 1 << 14 };

struct pk_histogram {
    uint32_t *small;
    PK_VECTOR(uint64_t) large;
    PK_CACHE_LINE_GAP;
};

struct pk_histogram *pk_histograms_new(unsigned threads);

PK_INLINE void pk_histogram_add(struct pk_histogram *histogram, uint64_t count)
{
    if (count < PK_SMALL_COUNTS)
        histogram->small[count]++;
    else
        *pk_vector_add(&histogram->large) = count;
}

/*
 * Frees the histograms, and sets the total, the largest count, the blocks and LLVM's usual cutoffs.
 * Also completes any MORE cutoffs, whose shares are set.
 */
void pk_summarise(struct pk_summary *summary, struct pk_histogram *histograms, unsigned threads,
                  struct pk_cutoff *more, size_t more_count);

/* These two are in the style of llvm-profdata. */
void pk_put_llvm_summary(struct pk_buffer *out, const struct pk_summary *summary,
                         uint64_t max_internal);
void pk_put_llvm_cutoffs(struct pk_buffer *out, const struct pk_cutoff *cutoffs, size_t count,
                         uint64_t all_blocks);

#endif
