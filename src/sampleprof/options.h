/* The options that only sample profiles understand. profkit-merge(1) describes each. */
#ifndef PK_SAMPLEPROF_OPTIONS_H
#define PK_SAMPLEPROF_OPTIONS_H

#include "kind/options.h"
#include "kind/summary.h"
#include "sampleprof/formats/formats.h"
#include "sampleprof/show/options.h"
#include "sampleprof/transform/transform.h"

/* The last compiler pass whose flow-sensitive discriminators are kept. */
enum pk_fs_pass { PK_FS_BASE, PK_FS_PASS_1, PK_FS_PASS_2, PK_FS_PASS_3, PK_FS_PASS_LAST };

/* Which inputs are taken to have flow-sensitive discriminators, beyond those that say so. */
enum pk_fs_assumption { PK_FS_AS_STORED, PK_FS_UNLESS_EXTBINARY, PK_FS_IN_ALL };

enum pk_nesting { PK_NESTING_UNCHANGED, PK_NESTED, PK_FLATTENED };

struct pk_sampleprof_options {
    /* Reading. */
    bool refuse_empty_text; /* even with --allow-empty, as llvm-profdata does */
    enum pk_fs_assumption assume_fs;
    enum pk_fs_pass fs_pass;

    /* Editing. A number is PK_UNSET where its step is not wanted. */
    bool drop_symbol_list, mark_partial;
    const char *symbol_list;
    bool merge_cold_contexts, trim_cold_contexts;
    bool trim_cold_functions;     /* in a profile without contexts */
    bool spares_inlined_contexts; /* from trimming, since the pre-inliner has chosen them */
    uint64_t cold_depth, cold_count, cold_cutoff;
    enum pk_nesting nesting;
    bool merged_bases;
    bool drop_indirect_targets, drop_empty_inlinees;
    uint64_t drop_icf_copies, keep_hottest, scale_to;
    struct pk_shard shard;

    /* Writing. */
    uint32_t gcov_version; /* 0 if not given */
    bool use_md5, vtable_flag;
    enum pk_switch compress, split;
    uint64_t size_limit; /* 0 for none */

    struct pk_show_options show;
};

#define PK_SAMPLEPROF_DEFAULTS                                                                     \
    {                                                                                              \
        .fs_pass = PK_FS_PASS_LAST, .cold_depth = 1, .cold_count = PK_UNSET,                       \
        .cold_cutoff = PK_UNSET, .drop_icf_copies = PK_UNSET, .keep_hottest = PK_UNSET,            \
        .scale_to = PK_UNSET                                                                       \
    }

static inline uint64_t pk_cold_cutoff(const struct pk_sampleprof_options *options)
{
    return options->cold_cutoff == PK_UNSET ? PK_COLD_CUTOFF : options->cold_cutoff;
}

#endif
