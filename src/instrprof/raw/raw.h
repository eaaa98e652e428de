/*
 * A raw profile is what an instrumented program writes when it ends: a copy of some of its
 * sections. Most of that is the same in every run. The records say which counters belong to which
 * function, and find their compressed names by hash. Only the counters and the values differ.
 *
 * So the constant part is decoded once, into a schema (schema.h), and recognised in later files by
 * a digest. Each file is then just a run: a vector of counters in the schema's order. The runs of a
 * schema are added as vectors, and their sum joins the profile record by record only at the end.
 *
 *     schema      main: 2 counters    parse: 3 counters
 *     run 1       1  0                7  0  7
 *     run 2       1  1                2  2  0
 *     sum         2  1                9  2  7
 *
 * Different programs share libraries, and so whole chunks of names. Those are kept too (names.h).
 * A program may also leave the constant part out, and correlation.h then takes it from the binary.
 */
#ifndef PK_INSTRPROF_RAW_RAW_H
#define PK_INSTRPROF_RAW_RAW_H

#include "base/parallel.h"
#include "instrprof/formats/file.h"
#include "instrprof/raw/correlation.h"
#include "instrprof/raw/schemas.h"

/* What the readers of one sum share. */
struct pk_raw_cache {
    struct pk_schemas schemas;
    struct pk_correlator correlator;
    struct pk_buffer contents[PK_MAX_THREADS]; /* by worker, so that a file needs no fresh pages */
};

struct pk_raw_cache *pk_raw_cache_new(void);
/* Names in the sum may point into CACHE, so this comes last. */
void pk_raw_cache_free(struct pk_raw_cache *cache);
/* Adds what is left in the schemas to SUM, after the last run. */
void pk_raw_cache_drain(struct pk_raw_cache *cache, struct pk_instr_profile *sum);

struct pk_raw_reading {
    struct pk_raw_cache *cache;
    unsigned worker; /* no two readers with the same one run at once */
    const struct pk_correlation_options *correlation;
    pk_runs *runs;           /* gets one for each table of records; their schemas need releasing */
    bool skips_wild_records; /* those with a counter that no run can reach; else the file is bad */
};

/* The records go to the runs where they can, and all else to the profile. */
PK_MUST_USE struct pk_error *pk_read_raw(const struct pk_instr_reading *reading,
                                         const struct pk_raw_reading *raw);

#endif
