/* The lines of perf script that tell of mappings, processes and losses. */
#ifndef PK_PERF_SCRIPT_RECORDS_H
#define PK_PERF_SCRIPT_RECORDS_H

#include "perf/script_sample.h"

/* RECORD starts with PERF_RECORD_. One of a kind that does not matter is passed over. */
PK_MUST_USE struct pk_error *pk_script_add_record(struct pk_script *script, struct pk_text record);

#endif
