/*
 * Collects counts for the nodes of a trie in any order, and then makes bodies of them. A zeroed
 * draft is empty.
 */
#ifndef PK_GENERATE_DRAFT_H
#define PK_GENERATE_DRAFT_H

#include "generate/places.h"
#include "sampleprof/model/profile.h"

enum pk_mark_kind {
    PK_AT_LEAST, /* the line ran as often as its most frequent instruction */
    PK_MORE,     /* on top of that */
    PK_CALLS,
};

struct pk_mark {
    pk_loc loc;
    uint64_t count;
    pk_name callee; /* for PK_CALLS */
    enum pk_mark_kind kind;
};

struct pk_record {
    uint64_t total; /* without its inlinees' */
    uint64_t head;
    uint32_t attributes;
    bool exists;
    uint32_t newest_mark; /* plus one */
};

struct pk_draft {
    PK_VECTOR(struct pk_record) records; /* by node */
    PK_VECTOR(struct pk_listed_mark) marks;
    bool calls_raise_lines; /* in a top-level record, a line ran at least as often as its calls */
};

/* Makes the record exist. Valid until the next call on the draft. */
struct pk_record *pk_draft_record(struct pk_draft *draft, pk_context node);
void pk_draft_mark(struct pk_draft *draft, pk_context node, struct pk_mark mark);
/* Adds COUNT to a line and to the total. */
void pk_draft_add(struct pk_draft *draft, pk_context node, pk_loc loc, uint64_t count);
void pk_draft_add_total(struct pk_draft *draft, pk_context node, uint64_t count);
void pk_draft_add_head(struct pk_draft *draft, pk_context node, uint64_t count);
void pk_draft_add_calls(struct pk_draft *draft, pk_context node, pk_loc loc, pk_name callee,
                        uint64_t count);

/* For a draft over the scopes of PLACES: each compiled function with its inlinees in it. */
void pk_draft_finish_nested(struct pk_draft *draft, const struct pk_places *places,
                            struct pk_profile *profile);
/*
 * For a draft over the contexts of PROFILE. With INFER_CALLS, a context without a head count, as an
 * inlinee's is, adds its estimated entries to the call in its caller.
 */
void pk_draft_finish_contexts(struct pk_draft *draft, const struct pk_places *places,
                              bool infer_calls, struct pk_profile *profile);

#endif
