/* Changes to a whole profile. Unless its comment says otherwise, each keeps a profile settled. */
#ifndef PK_SAMPLEPROF_TRANSFORM_TRANSFORM_H
#define PK_SAMPLEPROF_TRANSFORM_TRANSFORM_H

#include "base/ratio.h"
#include "kind/options.h"
#include "kind/rounding.h"
#include "names/canonical.h"
#include "pattern/filter.h"
#include "sampleprof/model/visit.h"

/* What resolving checksums has done to one function. */
struct pk_conflict {
    pk_context context;
    uint64_t records, total; /* that were dropped */
    bool had_counts;         /* in any of those */
    uint64_t joined;         /* records without a checksum that were added to a winner */
};

/* Starts zeroed. */
struct pk_conflicts {
    PK_VECTOR(struct pk_conflict) list;
    uint64_t whole; /* the profile's total before */
};

/* Leaves one checksum per function and inlinee. CONFLICTS is empty, and gets what that did. */
void pk_profile_resolve_checksums(struct pk_profile *profile, enum pk_checksum_policy policy,
                                  struct pk_conflicts *conflicts);
/*
 * Notes CONFLICTS, and empties them. PROFILE may have lost functions since, whose conflicts then no
 * longer matter, but it must not have been settled anew.
 */
void pk_note_conflicts(struct pk_ledger *ledger, struct pk_conflicts *conflicts,
                       const struct pk_profile *profile, enum pk_checksum_policy policy);
/* Both at once. */
void pk_profile_end_conflicts(struct pk_profile *profile, enum pk_checksum_policy policy,
                              struct pk_ledger *ledger);
/* Removes the functions and inlinees whose names and checksums none of the BINARIES has. */
PK_MUST_USE struct pk_error *pk_profile_keep_fitting(struct pk_profile *profile,
                                                     const pk_strings *binaries);
/* Marks a profile as one input. If the first or last checksum wins, the lowest PRECEDENCE does. */
void pk_profile_set_precedence(struct pk_profile *profile, uint32_t precedence);

/* Keeps the base field of discriminators and those of the first PASSES. Needs no settling. */
void pk_profile_mask_discriminators(struct pk_profile *profile, unsigned passes);

/* Multiplies every count of a profile that has just been read, without a pass over its bodies. */
void pk_profile_weigh(struct pk_profile *profile, struct pk_ratio ratio);

/* An edit that multiplies every count, and finds out what rounding does to them. */
struct pk_scaling {
    struct pk_ratio ratio;
    uint64_t *totals; /* that the functions get, by index; NULL to scale those too */
    unsigned threads;
    struct pk_rounder *rounders; /* by worker */
};

struct pk_scaling pk_scaling_by(const struct pk_profile *profile, struct pk_ratio ratio);
/* So that the totals of the functions, which are not all 0, sum to TOTAL. */
struct pk_scaling pk_scaling_to(const struct pk_profile *profile, uint64_t total);
void pk_scale_function(void *context, struct pk_visit *visit); /* an edit; CONTEXT is the scaling */
/* Frees SCALING. The result weighs the counts of lines. */
struct pk_rounding pk_scaling_finish(struct pk_scaling *scaling);

/* Keeps and removes what the patterns of FILTER match. ALIASES are as for pk_search_init. */
PK_MUST_USE struct pk_error *pk_profile_filter(struct pk_profile *profile, const pk_name *aliases,
                                               struct pk_filter *filter);

/* Then outlines what its patterns for that match. May leave checksum conflicts. */
PK_MUST_USE struct pk_error *pk_profile_outline(struct pk_profile *profile,
                                                struct pk_filter *filter);

/* Renames by a file of "old new" lines. */
PK_MUST_USE struct pk_error *pk_profile_remap(struct pk_profile *profile, const char *path);

/*
 * Where several of the USED names of the profile have one canonical name, renames them to that and
 * sums their records. Returns how many names went, and appends one of them to EXAMPLE.
 */
size_t pk_profile_join_namesakes(struct pk_profile *profile, const struct pk_names *used,
                                 enum pk_naming naming, struct pk_buffer *example);

/* Gives each inlinee, or each context's last frame, a top-level record of its own. */
void pk_profile_flatten(struct pk_profile *profile);
/*
 * Sums all copies of each source function, for comparing and not for a compiler: unlike flattening,
 * this keeps every line count as it is and invents no calls.
 */
void pk_profile_sum_by_function(struct pk_profile *profile);
/* Makes each context an inlinee of its caller. MERGED_BASES also adds it to its own function. */
void pk_profile_nest(struct pk_profile *profile, bool merged_bases);

/* Contexts whose total is below THRESHOLD are cut to their last DEPTH frames, trimmed, or both. */
struct pk_cold_options {
    bool merge, trim;
    bool spares_callees; /* only contexts of one frame are trimmed */
    uint64_t threshold, depth;
};

struct pk_cold_result {
    uint64_t cut, cut_total; /* the contexts that lost frames */
    uint64_t trimmed;
};

struct pk_cold_result pk_profile_reduce_cold_contexts(struct pk_profile *profile,
                                                      const struct pk_cold_options *options);

/* At most LIMIT functions stay; those tied across the boundary all go. */
void pk_profile_keep_hottest(struct pk_profile *profile, uint64_t limit);
/* These three are edits. Each adds how many items it removes to DROPPED, an _Atomic uint64_t. */
void pk_drop_indirect_targets(void *dropped, struct pk_visit *visit); /* of lines with several */
void pk_drop_vtables(void *dropped, struct pk_visit *visit);
void pk_drop_empty_inlinees(void *dropped, struct pk_visit *visit); /* whose counts are all 0 */
/* Removes the functions and inlinees whose names start so. Returns the sum of their totals. */
uint64_t pk_profile_drop_by_prefixes(struct pk_profile *profile, const char *const *prefixes,
                                     size_t count);
/* Removes the functions whose body, counts and all, is shared by COPIES or more. */
void pk_profile_drop_icf_copies(struct pk_profile *profile, uint64_t copies);

/* A function is in the shard, from 1, that its name's MD5 modulo the count gives. */
struct pk_shard {
    uint64_t number, count; /* a count of 0 is no sharding */
};

void pk_profile_keep_shard(struct pk_profile *profile, struct pk_shard shard);

#endif
