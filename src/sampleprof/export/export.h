/* Stacks in the formats of other tools. */
#ifndef PK_SAMPLEPROF_EXPORT_EXPORT_H
#define PK_SAMPLEPROF_EXPORT_EXPORT_H

#include "base/log.h"
#include "base/output.h"
#include "object/source_map.h"
#include "sampleprof/query/stack_tree.h"

/* A line for each stack: "main;foo 600", or "main;foo 20 600" where two profiles are compared. */
void pk_export_collapsed(struct pk_output *output, const struct pk_stack_tree *stacks,
                         const struct pk_speller *speller);

/* pprof's gzipped protocol buffer. With SOURCES, which may be NULL, it has files and lines. */
void pk_export_pprof(struct pk_output *output, const struct pk_profile *profile,
                     const struct pk_source_map *sources, bool demangle, struct pk_log *log);

#endif
