/*
 * Finds the counters of a profile that no record points at. An object that was built for
 * correlation leaves such counters among those of plain objects, and nothing else in the file says
 * so.
 */
#ifndef PK_INSTRPROF_RAW_UNCLAIMED_H
#define PK_INSTRPROF_RAW_UNCLAIMED_H

#include "instrprof/formats/file.h"
#include "instrprof/raw/run.h"

/* Adds to GAPS what the COUNT RUNS, which are all that SECTIONS have, leave over. */
void pk_count_unclaimed(struct pk_raw_gaps *gaps, const struct pk_raw_sections *sections,
                        const struct pk_run *runs, size_t count);

#endif
