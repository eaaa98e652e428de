/* The steps between the last edit and the first byte of the output. */
#ifndef PK_SAMPLEPROF_STORE_H
#define PK_SAMPLEPROF_STORE_H

#include "sampleprof/options.h"
#include "sampleprof/sampleprof.h"

/* PATH is NULL for standard output. */
struct pk_encoding pk_sampleprof_encoding(const struct pk_sampleprof *sum, const char *path,
                                          const struct pk_options *options);

/* Sets up the writing of SUM, and notes what it will lose. */
PK_MUST_USE struct pk_error *pk_sampleprof_prepare(struct pk_sampleprof *sum,
                                                   const struct pk_output *output, const char *path,
                                                   const struct pk_options *options);

#endif
