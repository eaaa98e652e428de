/*
 * The schemas that are open, each with the sum of its runs. Closing a schema adds that sum to the
 * profile. The oldest are closed when the open ones take too much memory, and far sooner if their
 * program has not yet come back after that. When a schema is closed does not change the result.
 */
#ifndef PK_INSTRPROF_RAW_SCHEMAS_H
#define PK_INSTRPROF_RAW_SCHEMAS_H

#include "instrprof/raw/run.h"

struct pk_known_schema {
    struct pk_schema_key key;
    struct pk_raw_schema *schema; /* NULL once it is closed */
};

typedef PK_VECTOR(struct pk_raw_schema *) pk_schema_list;
typedef PK_VECTOR(struct pk_run) pk_runs;

struct pk_schemas {
    struct pk_name_cache names;
    pthread_mutex_t lock; /* over the rest */
    PK_TABLE(struct pk_known_schema) known;
    pk_schema_list open; /* the oldest first */
};

void pk_schemas_init(struct pk_schemas *schemas);
/* Names in the sum may point into SCHEMAS, so this comes last. */
void pk_schemas_fini(struct pk_schemas *schemas);

/* Finds or makes the schema of SECTIONS, which stays open until released. Thread-safe. */
PK_MUST_USE struct pk_error *pk_schemas_acquire(struct pk_schemas *schemas,
                                                const struct pk_raw_sections *sections,
                                                unsigned threads, struct pk_raw_schema **schema);

void pk_schema_release(struct pk_raw_schema *schema);

/* Only one thread at a time adds to SUM. APPENDS puts the records at its end, unsummed. */
void pk_schemas_add_runs(struct pk_schemas *schemas, struct pk_instr_profile *sum,
                         const pk_runs *runs, const struct pk_instr_input *input, bool appends);
/* After the last reader. */
void pk_schemas_close_all(struct pk_schemas *schemas, struct pk_instr_profile *sum);

#endif
