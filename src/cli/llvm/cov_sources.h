/* The source files that llvm-cov's command line names. */
#ifndef PK_CLI_LLVM_COV_SOURCES_H
#define PK_CLI_LLVM_COV_SOURCES_H

#include "coverage/coverage.h"

struct pk_source_selection {
    const pk_strings *sources;      /* files and folders; none selects all */
    const pk_strings *equivalences; /* each is "FROM,TO" */
    bool keeps_order;               /* of the sources; else the files stay sorted */
};

/* Leaves COVERAGE only the files that are selected, each once. */
PK_MUST_USE struct pk_error *pk_select_sources(struct pk_coverage *coverage,
                                               const struct pk_source_selection *selection,
                                               struct pk_log *log);

#endif
