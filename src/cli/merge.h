#ifndef PK_CLI_MERGE_H
#define PK_CLI_MERGE_H

#include "cli/option.h"

/* They fill a struct pk_merge_options. */
extern const struct pk_option pk_merge_option_table[];

#endif
