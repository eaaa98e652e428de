/* What one run of a program counted, in the order of its layout. */
#ifndef PK_INSTRPROF_RAW_RUN_H
#define PK_INSTRPROF_RAW_RUN_H

#include "instrprof/raw/layout.h"

/* The counters that one vector instruction of any 64-bit processor takes. */
enum { PK_LANES = 2 };
typedef uint64_t pk_lanes __attribute__((vector_size(PK_LANES * sizeof(uint64_t))));

struct pk_run {
    struct pk_raw_layout *layout;
    uint64_t *counters;
    uint64_t bound; /* that no counter exceeds */
    uint8_t *bitmap;
    struct pk_value_site *sites;
};

/*
 * Fills RUN, whose layout is set, with memory from ARENA. IN is at the value
 * blocks, and moves past them. Sets *LACKS_VALUES if there are sites but no blocks at all.
 */
PK_MUST_USE struct pk_error *pk_read_run(struct pk_run *run, const struct pk_raw_sections *sections,
                                         struct pk_cursor *in, struct pk_arena *arena,
                                         unsigned threads, bool *lacks_values);

/* Appends the functions that ran to TRACE, by the times of their first calls. */
void pk_read_trace(struct pk_temporal_trace *trace, const struct pk_raw_sections *sections);

uint64_t pk_run_total(const struct pk_run *run);

#endif
