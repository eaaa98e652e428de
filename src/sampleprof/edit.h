/* Every step between loading and writing, in the one order that profkit-merge(1) documents. */
#ifndef PK_SAMPLEPROF_EDIT_H
#define PK_SAMPLEPROF_EDIT_H

#include "pattern/filter.h"
#include "sampleprof/transform/transform.h"

/* A number that was not given. */
#define PK_UNSET UINT64_MAX

enum pk_layout { PK_LAYOUT_NEST, PK_LAYOUT_FLAT, PK_LAYOUT_UNCHANGED };

struct pk_edits {
    pk_strings names_from;
    const char *remapping_file;
    enum pk_checksum_policy checksum_policy;
    bool merge_cold, trim_cold;
    uint64_t cold_depth, cold_count, cold_cutoff;
    enum pk_layout layout;
    bool merged_bases;
    struct pk_shard shard;
    struct pk_filter *filter; /* may be NULL */
    bool drop_indirect_targets;
    uint64_t drop_folded, keep_hottest;
    bool drop_symbol_list, mark_partial;
    const char *symbol_list;
};

/* Takes any profile, and leaves it settled and free of checksum conflicts. */
PK_MUST_USE struct pk_error *pk_profile_edit(struct pk_profile *profile,
                                             const struct pk_edits *edits, struct pk_log *log);

/* Whether pk_edits_may_keep can spare a reader work without changing the result. */
bool pk_edits_can_skip(const struct pk_edits *edits);
/* A pk_wanted_fn whose context is a struct pk_edits. */
bool pk_edits_may_keep(void *context, const struct pk_profile *profile, pk_context function);

struct pk_profile_size {
    uint64_t functions, samples;
};

struct pk_profile_size pk_profile_size_of(const struct pk_profile *profile);
/* Tells what STEP has removed since BEFORE: with --verbose, or ALWAYS if it removed a function. */
void pk_report_removal(const struct pk_profile *profile, struct pk_profile_size before,
                       const char *step, bool always, struct pk_log *log);

#endif
