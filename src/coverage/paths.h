/* The paths of source files. They are compared as text, since the files need not exist. */
#ifndef PK_COVERAGE_PATHS_H
#define PK_COVERAGE_PATHS_H

#include "base/buffer.h"

/* Replaces OUT by PATH, after FOLDER if it is relative, and without the steps "." and "..". */
void pk_cov_resolve_path(struct pk_buffer *out, struct pk_text folder, struct pk_text path);

#endif
