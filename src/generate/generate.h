/*
 * Makes a sample profile of a binary from samples that arrive on several threads. What they hold
 * decides its kind: call chains and branch stacks give contexts, branch stacks alone give execution
 * counts, and failing both the sampled addresses are counted.
 */
#ifndef PK_GENERATE_GENERATE_H
#define PK_GENERATE_GENERATE_H

#include "address/sample.h"
#include "object/binary.h"
#include "sampleprof/model/profile.h"

#define PK_UNLIMITED UINT64_MAX

struct pk_context_options {
    uint64_t max_depth;       /* the callers that a context keeps, inlined or not */
    uint64_t max_stack_depth; /* the call instructions that it keeps */
    uint64_t max_cycle;       /* the longest series of calls whose repetitions are folded */
    bool infer_missing_frames;
    bool keep_prologues;
};

struct pk_generate_options {
    bool leading_ip_only, ignore_call_chains, ignore_probes;
    bool every_function; /* has a record, sampled or not */
    bool list_symbols;
    bool for_gcc; /* whose discriminators are plain numbers */
    struct pk_context_options contexts;
};

struct pk_generator;

/* BINARY and OPTIONS must outlive the generator, which needs freeing even on failure. */
PK_MUST_USE struct pk_error *pk_generator_new(struct pk_generator **generator,
                                              const struct pk_binary *binary,
                                              const struct pk_generate_options *options,
                                              unsigned threads, struct pk_log *log);
void pk_generator_free(struct pk_generator *generator);

/* A pk_sample_fn whose context is a generator. */
enum pk_outcome pk_generator_add(void *context, const struct pk_sample *sample, unsigned worker);
/* Fills the empty PROFILE, unsettled, and tells ACCOUNT of the samples that were of no use. */
void pk_generator_finish(struct pk_generator *generator, struct pk_profile *profile,
                         struct pk_accounting *account);

#endif
