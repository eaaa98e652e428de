/* The steps between the last edit and the first byte of the output. */
#ifndef PK_INSTRPROF_STORE_H
#define PK_INSTRPROF_STORE_H

#include "instrprof/instrprof.h"
#include "kind/options.h"

/* PATH is NULL for standard output. */
enum pk_format pk_instrprof_format(const struct pk_instrprof *sum, const char *path,
                                   const struct pk_options *options);

/* Sets up the writing of SUM, and notes what it will lose. */
void pk_instrprof_prepare(struct pk_instrprof *sum, const struct pk_output *output,
                          const char *path, const struct pk_options *options);

#endif
