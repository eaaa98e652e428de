/*
 * Collects counts for the nodes of a trie in any order, and then makes bodies of them. A zeroed
 * accumulator is empty.
 */
#ifndef PK_GENERATE_ACCUMULATOR_H
#define PK_GENERATE_ACCUMULATOR_H

#include "generate/symbolizer.h"
#include "sampleprof/model/profile.h"

enum pk_update_kind {
    PK_AT_LEAST, /* the line ran as often as its most frequent instruction */
    PK_MORE,     /* on top of that */
    PK_CALLS,
};

struct pk_line_update {
    pk_loc loc;
    uint64_t count;
    pk_name callee; /* for PK_CALLS */
    enum pk_update_kind kind;
};

struct pk_pending_record {
    uint64_t total; /* without its inlinees' */
    uint64_t head;
    uint32_t attributes;
    bool exists;
    uint32_t newest_update; /* plus one */
};

struct pk_accumulator {
    PK_VECTOR(struct pk_pending_record) records; /* by node */
    PK_VECTOR(struct pk_listed_update) updates;
    bool calls_raise_lines; /* in a top-level record, a line ran at least as often as its calls */
};

/* Makes the record exist. Valid until the next call on the accumulator. */
struct pk_pending_record *pk_accumulator_record(struct pk_accumulator *accumulator,
                                                pk_context node);
void pk_accumulator_update(struct pk_accumulator *accumulator, pk_context node,
                           struct pk_line_update update);
/* Adds COUNT to a line and to the total. */
void pk_accumulator_add(struct pk_accumulator *accumulator, pk_context node, pk_loc loc,
                        uint64_t count);
void pk_accumulator_add_total(struct pk_accumulator *accumulator, pk_context node, uint64_t count);
void pk_accumulator_add_head(struct pk_accumulator *accumulator, pk_context node, uint64_t count);
void pk_accumulator_add_calls(struct pk_accumulator *accumulator, pk_context node, pk_loc loc,
                              pk_name callee, uint64_t count);

/* For a accumulator over the scopes of PLACES: each compiled function with its inlinees in it. */
void pk_accumulator_finish_nested(struct pk_accumulator *accumulator,
                                  const struct pk_symbolizer *symbolizer,
                                  struct pk_profile *profile);
/*
 * For a accumulator over the contexts of PROFILE. With INFER_CALLS, a context without a head count,
 * as an inlinee's is, adds its estimated entries to the call in its caller.
 */
void pk_accumulator_finish_contexts(struct pk_accumulator *accumulator,
                                    const struct pk_symbolizer *symbolizer, bool infer_calls,
                                    struct pk_profile *profile);

#endif
