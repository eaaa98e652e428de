/* A flame graph as one web page: the files in page/, with the stacks as JSON between them. */
#ifndef PK_SAMPLEPROF_EXPORT_FLAME_H
#define PK_SAMPLEPROF_EXPORT_FLAME_H

#include "base/output.h"
#include "sampleprof/query/stack_tree.h"

/* The page stays under 5 MB, and says what it leaves out to do so. */
void pk_report_flame_graph(struct pk_output *output, const struct pk_stack_tree *stacks);

#endif
