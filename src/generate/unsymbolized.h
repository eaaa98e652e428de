/*
 * llvm-profgen's unsymbolized profile: ranges and branches, summed by address but not yet turned
 * into source locations. It is far smaller than a recording, and so suits being sent from the
 * machine that records to one that has the debug information. Each list follows its length:
 *
 *     2
 *     710-727:1        a range, up to and including the instruction at 727, ran once
 *     820-875:5693
 *     1
 *     875->820:5980    a branch was taken 5980 times
 *
 * With contexts, each context has its two lists. With lines, a context is spelt as in a profile:
 * "[main:10 @ parse]". With probes it is the addresses of the calls: "[0x88f @ 0x4a7]".
 */
#ifndef PK_GENERATE_UNSYMBOLIZED_H
#define PK_GENERATE_UNSYMBOLIZED_H

#include "address/counts.h"
#include "base/input.h"
#include "generate/options.h"
#include "generate/stack_counts.h"
#include "generate/symbolizer.h"

/* The address that stands for everything outside the binary, before the base is taken off. */
enum { PK_UNSYMBOLIZED_EXTERNAL = 1 };

/* What the file's addresses count from. */
uint64_t pk_unsymbolized_base(const struct pk_binary *binary,
                              const struct pk_generate_options *options);

/* TRACES are those of address/flow.h. */
void pk_put_unsymbolized_traces(struct pk_buffer *out, const struct pk_binary *binary,
                                const struct pk_counts *traces, uint64_t base);
/* STACK_COUNTS has kept every branch. */
void pk_put_unsymbolized_contexts(struct pk_buffer *out, struct pk_symbolizer *symbolizer,
                                  const struct pk_stack_counts *stack_counts,
                                  const struct pk_context_options *options, uint64_t base);

/* A file without contexts adds to the unsorted TRACES, and one with contexts to STACK_COUNTS. */
PK_MUST_USE struct pk_error *pk_read_unsymbolized(struct pk_input *input,
                                                  struct pk_program *program, uint64_t base,
                                                  struct pk_counts *traces,
                                                  struct pk_stack_counts *stack_counts);

#endif
