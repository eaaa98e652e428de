/*
 * Source-based coverage. A profile has only counters. The binary has a mapping for each function,
 * which says what text they count. With the counters c0 = 10 and c1 = 3:
 *
 *     1  int clamp(int x) {         A  1:18 to 6:2    code      c0       10
 *     2      if (x < 0)             B  2:9  to 2:14   code      c0       10
 *                                      2:9  to 2:14   branch    c1, c0 - c1
 *                                   C  2:15 to 3:9    gap       c1        3
 *     3          return 0;          D  3:9  to 3:17   code      c1        3
 *                                   E  3:18 to 5:5    gap       c0 - c1   7
 *     4      // It is in range.     F  4:1  to 4:23   skipped
 *     5      return x;              G  5:5  to 5:13   code      c0 - c1   7
 *     6  }
 *
 * These are regions: ranges of text, each with a counter or an expression of counters (mapping.h).
 * Regions nest. Segments are the same laid flat: each starts where the innermost region changes,
 * and has that one's count (segments.h). A segment is an entry if a region other than a gap starts
 * there. Entries have a star:
 *
 *     1:18 A*   2:9 B*   2:14 A   2:15 C   3:9 D*   3:17 A   3:18 E   4:1 F*   4:23 E   5:5 G*
 *     5:13 A    6:2 none
 *
 * A line's count is the largest among its entries and the segment that is carried into it from
 * above. Line 3 has 3, of C and D: the gap keeps A's 10 from reaching it, and its segments A and E
 * are no entries. Line 4 starts with a skipped region, so it has no count. The lines come to 10,
 * 10, 3, none, 7 and 10.
 *
 * A report is made in these steps:
 *
 *     build.h      reads the mappings of the binaries, and drops the repeats
 *     fit.h        finds each function's record in the profile
 *     choice.h     leaves out what does not fit, and what another function stands for
 *     coverage.h   evaluates the regions, and lists them by source file
 *     summary.h    counts what is covered, in each function and each file
 *     formats.h    writes one source file after another, on all threads
 *
 * The native reports are in views.h and stale.h. The cover set has a way of its own, in
 * line_sets.h.
 *
 * All copies of a template, and all uses of a macro, have the same text. In a file's segments their
 * counts add up. Its summary instead takes the best copy of each function, and gives a macro to the
 * functions that use it. So the two need not agree, here as in llvm-cov.
 */
#ifndef PK_COVERAGE_COVERAGE_H
#define PK_COVERAGE_COVERAGE_H

#include "coverage/choice.h"
#include "coverage/segments.h"

enum pk_cov_measure {
    PK_COV_LINES,
    PK_COV_FUNCTIONS, /* all copies of a template are one */
    PK_COV_INSTANTIATIONS,
    PK_COV_REGIONS,
    PK_COV_BRANCHES, /* their sides */
    PK_COV_MCDC,     /* conditions */
    PK_COV_MEASURES
};

struct pk_cov_share {
    uint64_t count, covered;
};

struct pk_cov_summary {
    struct pk_cov_share of[PK_COV_MEASURES];
};

/* A function with what the profile says of it. */
struct pk_cov_counted {
    const struct pk_cov_function *function;
    const struct pk_instr_record *record; /* NULL if it has none */
    const uint64_t *counts;               /* by slot; NULL if all are 0 */
    struct pk_cov_summary summary;
};

static inline uint64_t pk_cov_count(const struct pk_cov_counted *counted, uint32_t slot)
{
    return counted->counts ? counted->counts[slot] : 0;
}

static inline const struct pk_cov_region *pk_cov_entry_of(const struct pk_cov_counted *counted)
{
    return &counted->function->mapping.regions[counted->function->mapping.entry];
}

/* How often the function was called. */
static inline uint64_t pk_cov_calls(const struct pk_cov_counted *counted)
{
    return pk_cov_count(counted, pk_cov_entry_of(counted)->slot);
}

/* A part of a function, in the list of its source file. */
struct pk_cov_use {
    uint32_t function, file_id;
};

struct pk_cov_file {
    struct pk_text path;
    pk_name path_id;
    uint32_t use_count;
    const struct pk_cov_use *uses; /* in the order of the functions */
    struct pk_cov_summary summary;
};

/* One thread's memory. */
struct pk_cov_worker {
    struct pk_cov_layout layout;
    struct pk_cov_vectors vectors;
    PK_VECTOR(pk_cov_value) values;
    struct pk_arena arena;
    PK_CACHE_LINE_GAP;
};

/* It points into its build and its profile. */
struct pk_coverage {
    const struct pk_cov_build *build;
    PK_VECTOR(struct pk_cov_counted) functions; /* in the order of the build */
    PK_VECTOR(struct pk_cov_file) files;        /* by path, until a caller chooses others */
    struct pk_cov_summary totals;               /* of the files, after pk_cov_summarize */

    bool has_old_bitmaps;
    struct pk_cov_use *uses;
    unsigned threads;
    struct pk_cov_worker *workers;
};

void pk_coverage_init(struct pk_coverage *coverage, const struct pk_cov_counting *counting);
/* A zeroed one needs no releasing. */
void pk_coverage_fini(struct pk_coverage *coverage);

/* The start that the paths of all files have in common, up to its last slash. */
struct pk_text pk_cov_common_folder(const struct pk_coverage *coverage);

static inline const struct pk_cov_counted *pk_cov_counted_of(const struct pk_coverage *coverage,
                                                             struct pk_cov_use use)
{
    return &coverage->functions.items[use.function];
}

static inline const struct pk_cov_mapping *pk_cov_mapping_of(const struct pk_coverage *coverage,
                                                             struct pk_cov_use use)
{
    return &pk_cov_counted_of(coverage, use)->function->mapping;
}

/* Whether USE is the definition of its function. */
static inline bool pk_cov_is_definition(const struct pk_coverage *coverage, struct pk_cov_use use)
{
    return use.file_id == pk_cov_mapping_of(coverage, use)->main_id;
}

/* Lays out the regions of the COUNT USES, which are in one file. */
void pk_cov_lay_out_uses(struct pk_cov_layout *layout, const struct pk_coverage *coverage,
                         const struct pk_cov_use *uses, size_t count);

static inline void pk_cov_lay_out_file(struct pk_cov_layout *layout,
                                       const struct pk_coverage *coverage,
                                       const struct pk_cov_file *file)
{
    pk_cov_lay_out_uses(layout, coverage, file->uses, file->use_count);
}

static inline struct pk_cov_bitmap pk_cov_bitmap_of(const struct pk_coverage *coverage,
                                                    const struct pk_cov_counted *counted)
{
    size_t size = counted->record ? pk_bitmap_size(counted->record) : 0;
    return (struct pk_cov_bitmap){size ? counted->record->extras->bitmap : NULL, size,
                                  coverage->has_old_bitmaps};
}

#endif
