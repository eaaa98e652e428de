/* Moving the lines that lie between aligned calls. */
#ifndef PK_STALE_SHIFT_H
#define PK_STALE_SHIFT_H

#include "stale/align.h"

/* Sets the destination of each of FLAT's lines, given the chain of its aligned sites. */
void pk_shift_lines(struct pk_flat_function *flat, const struct pk_alignment *alignment);

#endif
