/*
 * Makes a sample profile from the samples of one binary. Samples count addresses, and a profile
 * counts source locations, so the work is to sum by address first and then to symbolize each sum
 * once.
 *
 * The best samples have a branch stack: the last few branches that the processor took. Between the
 * target of one branch and the source of the next, execution ran straight on. Such a stretch is a
 * range, and each of its instructions ran once. For example, these branches, oldest first,
 *
 *     0x1040 -> 0x2000     main calls parse
 *     0x2018 -> 0x2008     a loop in parse
 *     0x2020 -> 0x1045     parse returns
 *
 * give the ranges 0x2000-0x2018 and 0x2008-0x2020, and one call from 0x1040 to parse. What the
 * samples hold decides which way they go:
 *
 *     branch stacks and call chains   unwind.h gives each range its stack of calls, call_paths.h
 *                                     turns stacks into contexts, and contexts.h counts
 *     branch stacks alone             address/flow.h sums the ranges, and flat.h counts
 *     one branch to a sample          the same, with counts that lone_branches.h estimates
 *     neither                         flat.h counts the sampled addresses
 *
 * All these ways ask symbolizer.h where in the source an instruction is, and add their counts to an
 * accumulator (accumulator.h), which builds the profile's records at the end.
 */
#ifndef PK_GENERATE_GENERATE_H
#define PK_GENERATE_GENERATE_H

#include "address/counts.h"
#include "address/sample.h"
#include "base/input.h"
#include "generate/options.h"
#include "loss/ledger.h"
#include "object/binary.h"
#include "sampleprof/model/profile.h"
#include "sampleprof/preinline/code_sizes.h"

struct pk_generator;

/* BINARY and OPTIONS must outlive the generator, which needs freeing even on failure. */
PK_MUST_USE struct pk_error *pk_generator_new(struct pk_generator **generator,
                                              struct pk_binary *binary,
                                              const struct pk_generate_options *options,
                                              unsigned threads, struct pk_log *log,
                                              struct pk_ledger *ledger);
void pk_generator_free(struct pk_generator *generator);

/* A pk_sample_fn whose context is a generator. */
enum pk_outcome pk_generator_add(void *context, const struct pk_sample *sample, unsigned worker);
/* Forgets the samples so far. */
void pk_generator_start_over(struct pk_generator *generator);
/* Fills the empty PROFILE, unsettled, and tells ACCOUNT of the samples that were of no use. */
PK_MUST_USE struct pk_error *pk_generator_finish(struct pk_generator *generator,
                                                 struct pk_profile *profile,
                                                 struct pk_accounting *account);

/* Before finishing: where to count sampled loads (vtables.h), for a profile with vtable counts. */
struct pk_counts *pk_generator_accesses(struct pk_generator *generator);

/* In the place of finishing, if the options say so: appends the unsymbolized profile. */
PK_MUST_USE struct pk_error *pk_generator_put_unsymbolized(struct pk_generator *generator,
                                                           struct pk_buffer *out,
                                                           struct pk_accounting *account);
/* In the place of adding samples. */
PK_MUST_USE struct pk_error *pk_generator_read_unsymbolized(struct pk_generator *generator,
                                                            struct pk_input *input);

/*
 * Adds to SIZES the sizes of the functions that were sampled for PROFILE, a context profile. It may
 * be from elsewhere, if the generator has made none.
 */
PK_MUST_USE struct pk_error *pk_generator_measure(struct pk_generator *generator,
                                                  struct pk_profile *profile,
                                                  struct pk_code_sizes *sizes);

#endif
