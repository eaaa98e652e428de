/* Stacks in the formats of other tools. */
#ifndef PK_SAMPLEPROF_EXPORT_EXPORT_H
#define PK_SAMPLEPROF_EXPORT_EXPORT_H

#include "base/log.h"
#include "base/output.h"
#include "sampleprof/export/stacks.h"

/* "main;foo 600" for each stack with samples; where two profiles are compared, "main;foo 20 600".
 */
void pk_export_folded(struct pk_output *output, const struct pk_stacks *stacks,
                      const struct pk_speller *speller);

/* The new side, as pprof's gzipped protocol buffer. */
void pk_export_pprof(struct pk_output *output, const struct pk_stacks *stacks,
                     const struct pk_speller *speller, struct pk_log *log);

#endif
