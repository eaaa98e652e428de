/*
 * Orders the functions of a call graph so that callers come before their callees.
 *
 * Recursion makes that impossible for the functions of a cycle. Tarjan's algorithm finds each
 * strongly connected component, and the components are put in order. Within a component, Kruskal's
 * algorithm keeps the heaviest calls that form no cycle, and those calls decide. With
 *
 *     main calls b 1 time     b calls a 5 times     a calls b 90 times
 *
 * a and b are a component. It keeps the call from a to b, so the order is main, a, b.
 *
 * Ties fall as in LLVM, because the pre-inliner's decisions depend on them.
 */
#ifndef PK_SAMPLEPROF_PREINLINE_TOP_DOWN_H
#define PK_SAMPLEPROF_PREINLINE_TOP_DOWN_H

#include "names/names.h"

struct pk_weighted_call {
    pk_name caller, callee;
    uint64_t weight;
};

/* The functions are the names below FUNCTION_COUNT. CALLS are distinct, by caller and callee. */
struct pk_weighted_calls {
    size_t function_count;
    const struct pk_weighted_call *items;
    size_t count;
};

/* Returns every function once, to be freed. Without SORTS_COMPONENTS, weights do not matter. */
pk_name *pk_order_top_down(struct pk_weighted_calls calls, bool sorts_components);

#endif
