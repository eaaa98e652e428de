/*
 * Orders functions for the linker so that a program starts with few page faults.
 *
 * A page is taken to hold 32 functions. The cost of an order, for one temporal trace, is the number
 * of pages touched so far, summed over all steps of the trace. It is low if the functions that a
 * run needs early share their pages.
 *
 * So each trace is cut after 1, 2, 4, 8... steps, and the functions before a cut are a group. The
 * trace a b c d gives the groups {a}, {a b} and {a b c d}. The functions are then split into two
 * halves, and pairs are swapped between the halves for as long as that brings groups together. Each
 * half is split again, down to single pages. This is known as balanced partitioning.
 */
#ifndef PK_INSTRPROF_ORDER_ORDER_H
#define PK_INSTRPROF_ORDER_ORDER_H

#include "instrprof/model/traces.h"

typedef PK_VECTOR(uint64_t) pk_name_hashes;

/* The functions of TRACES, each once. The result does not depend on THREADS. */
pk_name_hashes pk_order_functions(const struct pk_temporal_trace *traces, size_t count,
                                  unsigned threads);

/* The cost for all TRACES. As in LLVM, a step whose function ORDER lacks does not count. */
uint64_t pk_page_fault_area(const pk_name_hashes *order, const struct pk_temporal_trace *traces,
                            size_t count);

#endif
