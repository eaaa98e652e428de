/* Where in the source an instruction or a probe is, in the terms of a profile. */
#ifndef PK_GENERATE_SYMBOLIZER_H
#define PK_GENERATE_SYMBOLIZER_H

#include "names/contexts.h"
#include "object/program.h"

/* The site of an inlinee whose call has lost its probe. Its scope has no parent. */
#define PK_LOST_SITE UINT64_MAX

struct pk_source_location {
    pk_loc loc;
    pk_context scope;            /* PK_NONE if the location is unknown */
    uint32_t duplication_factor; /* the duplication factor; 0 before it is looked up */
};

/* Starts zeroed, but for the first three fields. */
struct pk_symbolizer {
    struct pk_program *program;
    struct pk_names *names;        /* the profile's */
    bool whole_discriminators;     /* they are not in LLVM's plain encoding */
    struct pk_contexts scopes;     /* compiled functions, and what is inlined into them */
    PK_VECTOR(uint64_t) checksums; /* by name; 0 past the end */

    PK_VECTOR(struct pk_source_location) of_insns;
    pk_context *of_probe_scopes;
    bool *is_sampled; /* by probed function */
    pk_source_frames frames, last_frames;
    PK_VECTOR(pk_context) last_scopes; /* one for each of the last frames */
};

void pk_symbolizer_fini(struct pk_symbolizer *symbolizer);

/* The instruction's line; in a program with probes, its call probe. */
struct pk_source_location pk_symbolize_insn(struct pk_symbolizer *symbolizer, pk_insn insn);
/* For use once every sampled instruction has been decoded. */
struct pk_source_location pk_symbolize_probe(struct pk_symbolizer *symbolizer,
                                             const struct pk_probe *probe);
/* The profile's name for the function that holds STEP. */
pk_name pk_symbolize_function(struct pk_symbolizer *symbolizer, pk_insn insn);

static inline bool pk_scope_is_inlined(const struct pk_symbolizer *symbolizer, pk_context scope)
{
    const struct pk_frame *frame = pk_context_frame(&symbolizer->scopes, scope);
    return frame->parent != PK_NONE || frame->site == PK_LOST_SITE;
}

static inline uint64_t pk_checksum_of(const struct pk_symbolizer *symbolizer, pk_name name)
{
    return name < symbolizer->checksums.count ? symbolizer->checksums.items[name] : 0;
}

#endif
