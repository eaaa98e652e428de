/* Says where in the source an instruction or a probe is, in the terms of a profile. */
#ifndef PK_GENERATE_SYMBOLIZER_H
#define PK_GENERATE_SYMBOLIZER_H

#include "base/table.h"
#include "names/location.h"
#include "object/program.h"
#include "sampleprof/model/origins.h"

/* A compiled function, or a copy of a function that is inlined into a parent scope. */
PK_ID_TYPE(pk_scope);

/* The site of an inlinee whose call has lost its probe. Such a scope has no parent. */
#define PK_LOST_SITE UINT64_MAX

struct pk_scope_frame {
    pk_loc site;     /* of the inlined call, in the parent; else 0 */
    pk_scope parent; /* has a lower id; PK_NONE for a compiled function */
    pk_name name;
};

struct pk_scope_node {
    struct pk_scope_frame key;
};

struct pk_source_location {
    pk_loc loc;
    pk_scope scope;              /* PK_NONE if the location is unknown */
    uint32_t duplication_factor; /* 0 before the location is looked up */
};

/* How often instructions were counted, and how often their line offset was unknown. */
struct pk_line_tally {
    uint64_t all;
    uint64_t without_offset[PK_PRODUCER_COUNT]; /* by the compiler that left out the first line */
};

/* A function whose name LLVM cuts short to look up its record, as with "work.omp_outlined". */
struct pk_cut_name {
    struct {
        pk_name canonical, whole;
    } key;
};

/* Starts zeroed, but for the first three fields. */
struct pk_symbolizer {
    struct pk_program *program;
    struct pk_names *names;    /* the profile's */
    bool whole_discriminators; /* they are not in LLVM's plain encoding, and are kept as they are */
    PK_TABLE(struct pk_scope_node) scopes;
    PK_VECTOR(uint64_t) checksums; /* by name; 0 past the end */
    struct pk_line_tally tally;
    PK_TABLE(struct pk_cut_name) cut_names;
    struct pk_origins origins; /* for pk_profile_key_by_origins */
    struct pk_buffer spelling;

    PK_VECTOR(struct pk_source_location) of_insns; /* by pk_insn */
    pk_scope *of_probe_scopes;                     /* by pk_probe_scope_id */
    bool *is_sampled;                              /* by pk_probed_function_id */
    pk_source_frames frames, last_frames;
    PK_VECTOR(pk_scope) last_scopes; /* one for each of the last frames */
};

void pk_symbolizer_fini(struct pk_symbolizer *symbolizer);

/* The instruction's line, or in a program with probes its call probe. INSN may be PK_NONE. */
struct pk_source_location pk_symbolize_insn(struct pk_symbolizer *symbolizer, pk_insn insn);
/* The same for a program with lines, as the instruction is counted COUNT times. */
struct pk_source_location pk_symbolize_counted(struct pk_symbolizer *symbolizer, pk_insn insn,
                                               uint64_t count);
/* The last instruction from FIRST up to LAST before the scope changes. */
pk_insn pk_end_of_scope(struct pk_symbolizer *symbolizer, pk_insn first, pk_insn last);
/* Every sampled instruction must have been decoded by now. */
struct pk_source_location pk_symbolize_probe(struct pk_symbolizer *symbolizer,
                                             const struct pk_probe *probe);
/* The profile's name for the compiled function that holds INSN. */
pk_name pk_symbolize_function(struct pk_symbolizer *symbolizer, pk_insn insn);
/* The scope of the compiled function that has the record NAME. */
pk_scope pk_top_scope(struct pk_symbolizer *symbolizer, pk_name name);
/* The scope of the compiled function that holds INSN. */
pk_scope pk_function_scope(struct pk_symbolizer *symbolizer, pk_insn insn);

static inline struct pk_scope_frame pk_scope_frame(const struct pk_symbolizer *symbolizer,
                                                   pk_scope scope)
{
    assert(scope < symbolizer->scopes.count);
    return symbolizer->scopes.items[scope].key;
}

static inline bool pk_scope_is_inlined(const struct pk_symbolizer *symbolizer, pk_scope scope)
{
    struct pk_scope_frame frame = pk_scope_frame(symbolizer, scope);
    return frame.parent != PK_NONE || frame.site == PK_LOST_SITE;
}

static inline uint64_t pk_checksum_of(const struct pk_symbolizer *symbolizer, pk_name name)
{
    return name < symbolizer->checksums.count ? symbolizer->checksums.items[name] : 0;
}

#endif
