/* The constant part of one program's raw profiles, and the sum of its runs so far. See raw.h. */
#ifndef PK_INSTRPROF_RAW_SCHEMA_H
#define PK_INSTRPROF_RAW_SCHEMA_H

#include "instrprof/formats/versions.h"
#include "instrprof/model/sum.h"
#include "instrprof/raw/names.h"
#include "instrprof/raw/sections.h"

/* Counters or bitmap bytes that follow each other both in the file and in a run. */
struct pk_raw_span {
    size_t offset; /* in bytes, within the section */
    size_t count;
};

typedef PK_VECTOR(struct pk_raw_span) pk_raw_spans;

struct pk_record_with_extras {
    size_t record; /* PK_NONE for a duplicate, whose values are read and then passed over */
    struct pk_instr_extras *extras; /* the record's, so that a walk need not fetch the record */
};

/* Equal for two profiles if one schema serves both. The sizes keep spans inside the sections. */
struct pk_schema_key {
    uint64_t flags, counters_size, bitmap_size;
    uint64_t digest; /* of the records and the names */
};

/* Readers use only the first group of fields, and the names and shapes of the records. */
struct pk_raw_schema {
    struct pk_schema_key key;
    size_t counter_count, bitmap_size, site_count;
    pk_raw_spans counter_spans, bitmap_spans;
    PK_VECTOR(struct pk_record_with_extras) with_extras;
    bool has_cached_names, has_call_sites;
    enum pk_hash_sign hash_sign;
    /*
     * Each file that defines a weak function has a record of it, and the linker points them all at
     * one file's counters. The later records are duplicates, whose own counters stay unused.
     */
    PK_VECTOR(size_t) duplicates; /* their places in the table, in order */
    uint64_t unused_size;         /* of those counters, in bytes */
    pk_raw_spans unclaimed;       /* the bytes of the counters that no record points at, in order */

    /* The records hold the sum of the runs. Their counters are one vector, in their order. */
    pk_instr_records records;
    uint64_t *counters;
    struct pk_instr_store store;
    size_t run_count;
    uint64_t bound;              /* that no counter exceeds */
    struct pk_instr_input input; /* the position of the last run, and the least precedence */

    _Atomic(void *) annex; /* what a watcher of the inputs has worked out; freed with the schema */
    _Atomic size_t users;  /* the runs that are not yet released */
    bool recurs;           /* it was closed before, so its runs are scattered among others */
};

/* The schema is not yet among any schemas. After a failure there is none. */
PK_MUST_USE struct pk_error *pk_schema_new(struct pk_raw_schema **schema,
                                           const struct pk_raw_sections *sections,
                                           struct pk_name_cache *cache, unsigned threads);
void pk_schema_free(struct pk_raw_schema *schema);
struct pk_schema_key pk_schema_key_of(const struct pk_raw_sections *sections);
/* The place in the table of the schema's record INDEX. */
size_t pk_schema_place_of(const struct pk_raw_schema *schema, size_t index);

#endif
