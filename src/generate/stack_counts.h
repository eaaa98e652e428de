/* Ranges and calls, each counted under the stack of calls that it ran under. */
#ifndef PK_GENERATE_STACK_COUNTS_H
#define PK_GENERATE_STACK_COUNTS_H

#include "base/table.h"
#include "generate/recursion.h"
#include "generate/traces.h"
#include "names/contexts.h"

/* A stack of call instructions, as a node of a trie. PK_NONE is the empty stack. */
PK_ID_TYPE(pk_stack);

struct pk_stack_top {
    pk_stack below; /* has a lower id */
    pk_insn call;   /* PK_NONE for calls in other binaries */
};

struct pk_stack_node {
    struct pk_stack_top key;
};

typedef PK_TABLE(struct pk_stack_node) pk_stack_trie;

static inline pk_stack pk_stack_push(pk_stack_trie *stacks, pk_stack below, pk_insn call)
{
    struct pk_stack_node node = {{below, call}};
    pk_stack stack = pk_table_find(stacks, &node.key);
    return stack != PK_NONE ? stack : pk_table_add(stacks, node);
}

static inline struct pk_stack_top pk_stack_top(const pk_stack_trie *stacks, pk_stack stack)
{
    assert(stack < stacks->count);
    return stacks->items[stack].key;
}

/* Replaces CALLS with the call instructions of STACK since it last left the binary. */
void pk_list_calls(pk_calls *calls, const pk_stack_trie *stacks, pk_stack stack);

struct pk_stack_count {
    pk_stack stack;
    struct pk_range insns; /* for a call, its source and its target */
    uint64_t count;
};

typedef PK_VECTOR(struct pk_stack_count) pk_stack_count_vector;

/* Starts zeroed. */
struct pk_stack_counts {
    pk_stack_trie stacks;
    pk_stack_count_vector ranges, calls;
    struct pk_range_account account;
    PK_VECTOR(bool) ends_trace; /* by pk_insn, as far as the last one that does */
    bool keeps_branches;        /* every branch into the binary is listed with the calls */

    /*
     * An unsymbolized profile of lines has whole contexts for stacks, inlined calls and all. A
     * pk_stack is then an id of this trie instead.
     */
    bool has_named_stacks;
    struct pk_contexts named_stacks;
    struct pk_names names;
};

/* The branch of TRACE was taken under the stack BEFORE, and its range ran under AFTER. */
void pk_stack_counts_add(struct pk_stack_counts *counts, const struct pk_trace *trace,
                         pk_stack before, pk_stack after, uint64_t count);
/*
 * Shortens each stack (recursion.h), and forgets those that nothing ran under. Then sorts the
 * ranges and the calls by stack and instructions, and sums equal ones.
 */
void pk_stack_counts_settle(struct pk_stack_counts *counts, uint64_t max_cycle, uint64_t max_depth,
                            unsigned threads);
void pk_stack_counts_fini(struct pk_stack_counts *counts);

#endif
