/* What one run of a program counted, in the order of its schema. */
#ifndef PK_INSTRPROF_RAW_RUN_H
#define PK_INSTRPROF_RAW_RUN_H

#include "instrprof/raw/addresses.h"
#include "instrprof/raw/schema.h"

/* The counters that one vector instruction of any 64-bit processor takes. */
enum { PK_LANES = 2 };
typedef uint64_t pk_lanes __attribute__((vector_size(PK_LANES * sizeof(uint64_t))));

struct pk_run {
    struct pk_raw_schema *schema;
    uint64_t *counters;
    uint64_t bound; /* that no counter exceeds */
    uint8_t *bitmap;
    struct pk_value_site *sites;
};

struct pk_run_reading {
    const struct pk_raw_sections *sections;
    struct pk_cursor *in; /* at the value blocks, which it moves past; NULL if there are none */
    struct pk_instr_profile *profile;  /* whose memory and threads it uses */
    struct pk_unnamed_values *unnamed; /* gets those that the profile has no address for; or NULL */
    bool allows_wild_counters;         /* those that no run can reach */
};

/* Fills RUN, whose schema is set. */
PK_MUST_USE struct pk_error *pk_read_run(struct pk_run *run, const struct pk_run_reading *reading);

/* Whether RUN has what a sum of vectors has no place for: wild or uniform counters. */
bool pk_run_needs_records(const struct pk_run *run, const struct pk_raw_sections *sections);
/* Appends RUN to PROFILE as records. Those with a wild counter only add to *WILD_RECORDS. */
PK_MUST_USE struct pk_error *pk_run_to_records(const struct pk_run *run,
                                               const struct pk_raw_sections *sections,
                                               struct pk_instr_profile *profile,
                                               uint64_t *wild_records);

/*
 * Appends the functions that ran to TRACE, by the times of their first calls. The COUNT SECTIONS
 * are those of one profile, with each of its tables.
 */
void pk_read_trace(struct pk_temporal_trace *trace, const struct pk_raw_sections *sections,
                   size_t count);

uint64_t pk_run_total(const struct pk_run *run);

#endif
