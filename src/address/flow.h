/* Samples summed by address, without their call chains. */
#ifndef PK_ADDRESS_FLOW_H
#define PK_ADDRESS_FLOW_H

#include "address/counts.h"
#include "address/sample.h"

/* The words of a key. Those that a table does not use are 0. */
enum { PK_FROM, PK_TO, PK_END };

/* Branch stacks fill the first three tables, and samples without one the last; never both. */
struct pk_flow {
    /*
     * (from, to, end): a taken branch, and the range from its target up to and including the
     * next taken branch, which is at PK_NO_ADDRESS for the newest of a stack. At least one of the
     * three is internal. A range that was recorded alone has a FROM of PK_NO_ADDRESS.
     */
    struct pk_counts traces;
    struct pk_counts mispredicted; /* (from, to) */
    struct pk_counts returns;      /* (from), internal: branches that were recorded as returns */
    struct pk_counts addresses;    /* (ip), internal */
};

struct pk_flow_options {
    bool leading_ip_only;
    /* Drop the two newest branches of a stack of 32. Skylake may record one of them twice. */
    bool distrusts_skylake;
};

struct pk_flow_builder;

PK_NOT_NULL struct pk_flow_builder *pk_flow_builder_new(unsigned threads,
                                                        struct pk_flow_options options);
/* A pk_sample_fn whose context is a builder. */
enum pk_outcome pk_flow_builder_add(void *context, const struct pk_sample *sample, unsigned worker);
/*
 * Frees BUILDER, and leaves every table of FLOW sorted. If there are traces, ACCOUNT is told that
 * the samples without a branch stack were dropped after all.
 */
void pk_flow_builder_finish(struct pk_flow_builder *builder, struct pk_flow *flow,
                            struct pk_accounting *account);

void pk_flow_fini(struct pk_flow *flow);

#endif
