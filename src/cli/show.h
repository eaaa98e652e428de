#ifndef PK_CLI_SHOW_H
#define PK_CLI_SHOW_H

#include "cli/option.h"
#include "job/job.h"

/* The options of llvm-profdata's show. They fill a struct pk_llvm_show_options. */
extern const struct pk_option pk_llvm_show_option_table[];

/* Adds to PARTS what --topn and --format mean in llvm-profdata's style. */
void pk_llvm_show_adopt_report(struct pk_llvm_show_options *parts,
                               const struct pk_report_options *report);

#endif
