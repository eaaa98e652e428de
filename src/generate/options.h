/* The options of profile generation. profkit-generate(1) describes each. */
#ifndef PK_GENERATE_OPTIONS_H
#define PK_GENERATE_OPTIONS_H

#include "names/canonical.h"

#define PK_UNLIMITED UINT64_MAX

struct pk_context_options {
    uint64_t max_depth;        /* how many callers a context keeps, inlined or not */
    uint64_t max_stack_depth;  /* how many call instructions a context keeps */
    uint64_t max_cycle;        /* the longest cycle of calls whose repetitions are compressed */
    uint64_t max_hidden_calls; /* how many tail calls in a row may be restored */
    bool infer_missing_frames;
    bool keep_prologues;
};

struct pk_generate_options {
    bool leading_ip_only, ignore_call_chains, ignore_probes;
    bool every_function; /* gets a record, sampled or not */
    bool list_symbols;
    bool skips_symbolization;
    bool uses_offsets, counts_from_first_segment; /* in an unsymbolized profile */
    enum pk_naming naming; /* GCC's also takes discriminators as plain numbers */
    struct pk_context_options contexts;
};

#endif
