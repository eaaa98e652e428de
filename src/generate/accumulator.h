/*
 * Collects the counts of records in any order, and builds the profile's bodies at the end. A record
 * is known by a node: a pk_scope in a flat profile, and a pk_context in a context profile. A zeroed
 * accumulator is empty.
 */
#ifndef PK_GENERATE_ACCUMULATOR_H
#define PK_GENERATE_ACCUMULATOR_H

#include "generate/symbolizer.h"
#include "sampleprof/model/profile.h"

struct pk_pending_record {
    uint64_t total; /* without the totals of its inlinees */
    uint64_t head;
    uint32_t attributes;
    bool exists;
    pk_probe_scope_id idle_scope; /* the last one whose idle probes were added, or PK_NONE */
    uint32_t newest_update;       /* an index plus one; the updates of a record form a list */
};

struct pk_accumulator {
    PK_VECTOR(struct pk_pending_record) records; /* by node */
    PK_VECTOR(struct pk_listed_update) updates;
    bool calls_raise_lines; /* in a top-level record, a line ran at least as often as its calls */
    bool totals_are_sums;   /* of the lines and inlinees of a nested record, as in GCC's format */
};

/* Makes the record exist. Valid until the next call on the accumulator. */
struct pk_pending_record *pk_accumulator_record(struct pk_accumulator *accumulator, uint32_t node);
/*
 * Raises a line to COUNT, for a line ran as often as its most frequent instruction. That holds
 * within one compiled function, which ORIGIN names. The counts of a line's clones add up.
 */
void pk_accumulator_raise(struct pk_accumulator *accumulator, uint32_t node, pk_loc loc,
                          pk_subprogram origin, uint64_t count);
/* Adds COUNT to a line, on top of what raises it, and to the total. */
void pk_accumulator_add(struct pk_accumulator *accumulator, uint32_t node, pk_loc loc,
                        uint64_t count);
/* Adds 0 to every probe of SCOPE. That tells a probe that never ran from one that is gone. */
void pk_accumulator_add_idle_probes(struct pk_accumulator *accumulator, uint32_t node,
                                    pk_probe_scope_id scope);
void pk_accumulator_add_total(struct pk_accumulator *accumulator, uint32_t node, uint64_t count);
void pk_accumulator_add_head(struct pk_accumulator *accumulator, uint32_t node, uint64_t count);
void pk_accumulator_add_calls(struct pk_accumulator *accumulator, uint32_t node, pk_loc loc,
                              pk_name callee, uint64_t count);
void pk_accumulator_add_vtable(struct pk_accumulator *accumulator, uint32_t node, pk_loc loc,
                               pk_name vtable, uint64_t count);

/* Both of these fill PROFILE and leave the accumulator empty. */

/* For nodes that are scopes. Each compiled function gets a record with its inlinees inside. */
void pk_accumulator_finish_nested(struct pk_accumulator *accumulator,
                                  const struct pk_symbolizer *symbolizer,
                                  struct pk_profile *profile);
/*
 * For nodes that are contexts of PROFILE. No branch enters an inlinee, so its context has no head
 * count. With INFER_CALLS, an estimate of that count is added to the call in the inlinee's caller.
 */
void pk_accumulator_finish_contexts(struct pk_accumulator *accumulator,
                                    const struct pk_symbolizer *symbolizer, bool infer_calls,
                                    struct pk_profile *profile);

#endif
